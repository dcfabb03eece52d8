// Sessions and tensors in the hands of libraries, which wrap, copy and freeze them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { env, InferenceSession, Tensor } from "onnxlet";
import { assertTensor, f32, model, node, rejectsWith } from "../support/index.js";
import { arithmetic, weighted } from "./models.js";
import { warningsOf } from "./surroundings.js";

const { bytesInUse } = env[Symbol.for("onnxlet.internals")];
const doubler = await InferenceSession.create(arithmetic);
const resident = (x, options) => doubler.runSync({ x }, { resident: ["twice"], ...options }).twice;

/** Whether a state library looks into it: none does into a typed array. */
const isState = (value) => typeof value === "object" && value && !ArrayBuffer.isView(value);

function deepProxy(value) {
  const get = (...args) => deepProxy(Reflect.get(...args));
  return isState(value) ? new Proxy(value, { get }) : value;
}

function deepFreeze(value) {
  for (const { value: inner } of Object.values(Object.getOwnPropertyDescriptors(value))) {
    if (isState(inner)) deepFreeze(inner);
  }
  return Object.freeze(value);
}

const HOLDERS = {
  "behind a Proxy": (value) => new Proxy(value, {}),
  "behind a Proxy at every depth": deepProxy,
  "as a prototype": (value) => Object.create(value),
  copied: (value) =>
    Object.create(Object.getPrototypeOf(value), Object.getOwnPropertyDescriptors(value)),
  frozen: deepFreeze,
  sealed: Object.seal,
};

for (const [way, hold] of Object.entries(HOLDERS)) {
  test(`a session works ${way}, and release or handler.dispose frees it`, async () => {
    const { bytes, feeds, y } = weighted(100_000);
    for (const free of [(held) => held.release(), (held) => held.handler.dispose()]) {
      const session = await InferenceSession.create(bytes);
      const held = hold(session);
      assert.deepEqual([[...held.inputNames], [...held.handler.outputNames]], [["x"], ["y"]]);
      assertTensor((await held.run(feeds)).y, y);
      assertTensor(held.runSync(feeds).y, y);
      assertTensor((await held.profile(feeds)).outputs.y, y);
      const loaded = await bytesInUse();
      await free(held);
      assert.ok(loaded - (await bytesInUse()) >= y.data.byteLength);
      for (const each of [held, session])
        await rejectsWith(each.run(feeds), "RELEASED", /released/);
    }
  });

  test(`a tensor is fed, filled and read ${way}`, async () => {
    const [x, minus] = [hold(f32([1, 2])), hold(f32([0, 0]))];
    await doubler.run({ x }, { minus });
    assert.deepEqual([minus.data, minus.cpuData], [Float32Array.of(-1, -2), minus.data]);
    assert.deepEqual(x.reshape([2, 1]).dims, [2, 1]);
  });

  test(`a resident tensor is fed, read and freed ${way}`, async () => {
    const read = hold(resident(f32([1])));
    assertTensor(resident(read), f32([4]));
    read.data[0] = 5;
    assertTensor(resident(read), f32([10]));

    for (const free of [(x) => x.dispose(), (x) => resident(x, { consume: ["x"] }).dispose()]) {
      const gone = hold(resident(f32([1])));
      free(gone);
      await rejectsWith(() => gone.data, "RELEASED", /disposed/);
      await rejectsWith(() => resident(gone), "RELEASED", /disposed/);
    }
  });
}

test("a frozen tensor that cannot change says so", async (t) => {
  const warnings = warningsOf(t);
  const frozen = Object.freeze(f32([1]));
  frozen.dispose();
  assert.match(warnings.join(), /dispose\(\) leaves a frozen or sealed tensor/);
  assertTensor(frozen, f32([1]));
  const write = () => Object.assign(frozen, { cpuData: new Float32Array(1) });
  await rejectsWith(write, "INVALID_INPUT", /frozen/);

  const nodes = [node("Identity", "x", "y")];
  const echo = await InferenceSession.create(
    model({ inputs: { x: "string" }, nodes, outputs: ["y"] }),
  );
  const text = (value) => deepFreeze(new Tensor([value]));
  assert.deepEqual(echo.runSync({ x: text("a") }).y.data, ["a"]);
  await rejectsWith(echo.run({ x: text("a") }, { y: text("") }), "INVALID_INPUT", /"y".*frozen/);
});

test("cpuData is another name for data, in both directions", () => {
  for (const x of [f32([2]), resident(f32([1]))]) {
    x.cpuData = Float32Array.of(3);
    assert.deepEqual([x.data, x.dataLocation], [Float32Array.of(3), "cpu"]);
    assertTensor(doubler.runSync({ x }).twice, f32([6]));
    x.data = Float32Array.of(4);
    assert.equal(x.cpuData, x.data);
    x.dispose();
    assert.deepEqual([x.cpuData, x.dataLocation, { ...x }.data], [undefined, "none", undefined]);
  }
});

test("a copy or a clone of an output, resident or not, has its elements and serves as a feed", () => {
  for (const copy of [structuredClone, (tensor) => ({ ...tensor })]) {
    for (const output of [doubler.runSync({ x: f32([1]) }).twice, resident(f32([1]))]) {
      const x = copy(output);
      assert.deepEqual([x.cpuData, x.location], [Float32Array.of(2), "cpu"]);
      assert.equal(x.cpuData, x.data);
      assertTensor(doubler.runSync({ x }).twice, f32([4]));
    }
  }
});

test("a method that has lost its session says so", async () => {
  const { run, runSync, release } = doubler;
  for (const method of [run, runSync, release]) {
    await rejectsWith(() => method({ x: f32([1]) }), "INVALID_INPUT", /without its session/);
  }
});
