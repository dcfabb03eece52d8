import assert from "node:assert/strict";
import { test } from "node:test";
import { InferenceSession, Tensor } from "onnxlet";
import { dataLength } from "../support/element-types.js";
import {
  assertTensor,
  elementTypes,
  f32,
  filled,
  i64,
  model,
  node,
  rejectsWith,
  runOnce,
} from "../support/index.js";
import { arithmetic, counting, FOR_EVER } from "./models.js";

const session = await InferenceSession.create(arithmetic);
const counter = await InferenceSession.create(counting);
const x = f32([1, 2]);

async function echo(type, value, name = "x") {
  const nodes = [node("Identity", [name], [`${name}'`])];
  const bytes = model({ inputs: { [name]: type }, nodes, outputs: [`${name}'`] });
  return (await runOnce(bytes, { [name]: value }))[`${name}'`];
}

test("a session names its inputs and outputs, and takes properties of a caller's", () => {
  assert.deepEqual([session.inputNames, session.outputNames], [["x"], ["twice", "minus"]]);
  const metadata = { name: "x", isTensor: true, type: "float32", shape: ["n"] };
  assert.deepEqual(session.inputMetadata, [metadata]);
  assert.deepEqual(session.outputMetadata[1], { ...metadata, name: "minus" });
  assert.ok(session instanceof InferenceSession);
  assert.equal(Object.assign(session, { config: 1 }).config, 1);
});

test("fetches are a list or an object, with or without options", async () => {
  const options = { logSeverityLevel: 2 };
  for (const [args, names] of [
    [[], ["twice", "minus"]],
    [[options], ["twice", "minus"]],
    [[["minus"]], ["minus"]],
    [[["minus", "twice"]], ["minus", "twice"]],
    [
      [["minus"], { resident: ["twice"] }],
      ["minus", "twice"],
    ],
    [[{ minus: null, twice: undefined }], ["minus"]],
    [[{ minus: null }, options], ["minus"]],
  ]) {
    for (const outputs of [await session.run({ x }, ...args), session.runSync({ x }, ...args)]) {
      assert.deepEqual(Object.keys(outputs), names);
      assert.ok(outputs.minus instanceof Tensor);
      assertTensor(outputs.minus, f32([-1, -2]));
    }
  }
});

test("a tensor among the fetches receives its output", async () => {
  const minus = f32([0, 0]);
  assert.equal((await session.run({ x }, { minus })).minus, minus);
  assertTensor(minus, f32([-1, -2]));
  const misfit = session.run({ x }, { minus: f32([0]) });
  await rejectsWith(misfit, "INVALID_INPUT", /"minus" is float32 \[2\].* float32 \[1\]/);
  const wide = { type: "float32", dims: [2], data: new Float64Array(2) };
  await rejectsWith(session.run({ x }, { minus: wide }), "INVALID_INPUT", /class Float64Array/);
});

test("values of every kind cross in both directions", async () => {
  for (const type of Object.keys(elementTypes).filter((name) => !name.includes("string"))) {
    for (const size of [0, 3, 40_001]) {
      const { array } = elementTypes[type];
      const data = new array(dataLength(type, size));
      new Uint8Array(data.buffer).fill(1, 0, -1);
      const echoed = await echo(type, new Tensor(type, data, [size]));
      assert.deepEqual([echoed.type, echoed.dims, echoed.data.buffer], [type, [size], data.buffer]);
    }
  }
  const strings = new Tensor(["", "a\0b", "日本語 😀", "x".repeat(200_000)]);
  assert.deepEqual((await echo("string", strings)).data, strings.data);
  assertTensor(await echo("sequence<float32>", [x, f32(3)]), [x, f32(3)]);
  assert.equal(await echo("optional<float32>", null), null);
  assertTensor(await echo("optional<float32>", x), x);
  for (const name of ["вход/0:1", "__proto__"]) assertTensor(await echo("float32", x, name), x);
});

test("a feed needs only type, data and dims, and one element will do for a scalar", async () => {
  const data = Float32Array.of(9, 1, 2, 9).subarray(1, 3);
  assertTensor(await echo("float32", { type: "float32", data, dims: [2] }), x);
  assertTensor(await echo("int64[]", i64([16000])), i64(16000));
  const reshaped = Object.assign(f32([1, 2]), { dims: [2, 1] });
  assertTensor(await echo("float32", reshaped), f32([[1], [2]]));
});

test("wrong feeds are named, and the session goes on", async () => {
  const detached = f32([1, 2]);
  structuredClone(detached.data.buffer, { transfer: [detached.data.buffer] });
  for (const [args, message] of [
    [[], /feeds must be an object/],
    [[x], /feeds must be an object/],
    [[{}], /input "x" is missing/],
    [[{ x: { type: "string", dims: [1], data: [1] } }], /input "x".*strings only/],
    [[{ x: x.data }], /input "x": found Float32Array.*new Tensor\("float32"/],
    [[{ x: i64([1]) }], /input "x" has type int64, the model wants float32/],
    [[{ x: f32([[1]]) }], /input "x" has shape \[1,1\], the model wants \[n\]/],
    [[{ x: detached }], /input "x".*detached/],
    [[{ x }, ["half"]], /fetches has "half"/],
    [[{ x }, []], /fetches is empty/],
    [[{ x }, "minus"], /found String where an object of options belongs/],
  ]) {
    await rejectsWith(session.run(...args), "INVALID_INPUT", message);
    assertTensor(session.runSync({ x }).twice, f32([2, 4]));
  }
});

test("a feed that misstates its length, or runs code while it is read, harms nothing", async () => {
  const feed = (data, dims) => ({ x: { type: "float32", data, dims } });
  for (const [length, value] of [
    [2, 50_000],
    [50_000, 2],
  ]) {
    const data = Object.defineProperty(new Float32Array(length), "length", { value });
    await rejectsWith(session.run(feed(data, [value])), "INVALID_INPUT", /needs float32 data/);
  }
  const meddling = (list) =>
    new Proxy(list, { get: (_, key) => session.runSync({ x: f32([7, 7, 7]) }) && list[key] });
  assertTensor(session.runSync(feed(x.data, meddling([2]))).twice, f32([2, 4]));
  const strings = { type: "string", dims: [2], data: meddling(["a", "b"]) };
  assert.deepEqual((await echo("string", strings)).data, ["a", "b"]);
  await rejectsWith(session.run(feed([Symbol()], [1])), "INVALID_INPUT", /holds Symbol/);
  const failing = Object.defineProperty({}, "x", { get: () => assert.fail("no x") });
  await rejectsWith(session.run(failing), "INVALID_INPUT", /input "x": no x/);
});

test("a feed may lie in a shared or a resizable buffer", async () => {
  const resizable = new ArrayBuffer(8, { maxByteLength: 16 });
  for (const buffer of [new SharedArrayBuffer(8), resizable]) {
    const data = new Float32Array(buffer).fill(3);
    assertTensor(session.runSync({ x: new Tensor(data) }).twice, f32([6, 6]));
  }
  const shrunk = new Tensor(new Float32Array(resizable));
  resizable.resize(4);
  await rejectsWith(session.run({ x: shrunk }), "INVALID_INPUT", /it has length 1/);
});

test("names that are no UTF-8 work, unless two of them read alike", async () => {
  const named = (names) => {
    const nodes = [node("Sub", "A1, A2", "A3")];
    const written = model({ inputs: { A1: "float32", A2: "float32" }, nodes, outputs: ["A3"] });
    const text = Buffer.from(written).toString("latin1");
    return Buffer.from(
      text.replace(/A(\d)/g, (_, digit) => names[digit - 1]),
      "latin1",
    );
  };
  const session = await InferenceSession.create(named(["a\xe9", "b\xe9", "y\xf0"]));
  const [a, b] = session.inputNames;
  assertTensor(Object.values(await session.run({ [a]: f32([5]), [b]: f32([3]) })), [f32([2])]);
  const alike = named(["\xe91", "\xe9q", "yy"]);
  await rejectsWith(InferenceSession.create(alike), "INVALID_MODEL", /two of the model's names/);
});

test("half a surrogate pair spoils no text", async () => {
  const strings = new Tensor(["\ud83da", "\ufeff100% \ude00", "語".repeat(9000)]);
  assert.deepEqual((await echo("string", strings)).data, strings.data);
});

test("outputs own their data, and feeds are left as they were", async () => {
  const own = await InferenceSession.create(arithmetic);
  const first = await own.run({ x });
  const large = filled("float32", [1_200_000]);
  const { twice } = await own.run({ x: large });
  await own.release();
  assertTensor(first.twice, f32([2, 4]));
  assert.equal(first.twice.data.buffer.byteLength, 8);
  assert.ok(twice.data.every((value, i) => value === 2 * i && large.data[i] === i));
});

test("overlapping runs each get their own answer", async () => {
  const { signal } = new AbortController();
  const start = f32(0);
  const runs = [100_000, 5, 60_000, 7].map((trips, i) => {
    start.data[0] = i;
    return counter.run({ trips: i64(trips), x: start }, i < 3 ? { signal } : {});
  });
  const sums = (await Promise.all(runs)).map(({ y }) => y.data[0]);
  assert.deepEqual(sums, [100_000, 6, 60_002, 10]);
});

test("a signal stops a Loop that never ends", async () => {
  const endless = { trips: i64(FOR_EVER), x: f32(0) };
  await assert.rejects(counter.run(endless, { signal: AbortSignal.timeout(50) }), {
    name: "TimeoutError",
  });
  const reason = new Error("enough");
  assert.throws(() => counter.runSync(endless, { signal: AbortSignal.abort(reason) }), reason);
  assertTensor(counter.runSync({ trips: i64(3), x: f32(0) }).y, f32(3));
});

test("profile gives the outputs, each node and a Chrome trace", async () => {
  const { outputs, nodes, chromeTrace } = await session.profile({ x });
  assertTensor(outputs.twice, f32([2, 4]));
  const negation = nodes.find(({ op }) => op === "Neg");
  assert.deepEqual([negation.inputShapes, negation.outputShapes], [[[2]], [[2]]]);
  assert.ok(nodes[0].duration >= 0 && nodes[1].start >= nodes[0].duration);
  const { traceEvents } = JSON.parse(JSON.stringify(chromeTrace()));
  assert.deepEqual(
    traceEvents.map(({ name, ph, ts, dur }) => [name, ph, ts, dur]),
    nodes.map(({ op, start, duration }) => [op, "X", start * 1000, duration * 1000]),
  );
});
