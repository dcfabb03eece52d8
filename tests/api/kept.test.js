// Large outputs wait in the runtime until they are read. Only the time may tell.
import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import { MessageChannel, receiveMessageOnPort } from "node:worker_threads";
import { env, InferenceSession, Tensor } from "onnxlet";
import {
  assertTensor,
  EXACT,
  f32,
  filled,
  model,
  node,
  rejectsWith,
  tensor,
} from "../support/index.js";
import { arithmetic, decoder, decoderFeeds } from "./models.js";
import { inFreshProcess, warningsOf } from "./surroundings.js";

const { bytesInUse } = env[Symbol.for("onnxlet.internals")];
const SIZE = 4096;
const times = (factor) => filled("float32", [SIZE], (i) => factor * i);

async function open(t, bytes = arithmetic) {
  const session = await InferenceSession.create(bytes);
  t.after(() => session.release());
  return session;
}

/** A function that gives the bytes of large arrays that have crossed, in either direction. */
function countCopies(t) {
  const counts = { in: 0, out: 0 };
  const arrays = Object.getPrototypeOf(Uint8Array.prototype);
  const { set, slice } = arrays;
  t.after(() => Object.assign(arrays, { set, slice }));
  arrays.set = function (source, at) {
    if (source.byteLength >= 8192) counts.in += source.byteLength;
    return set.call(this, source, at);
  };
  arrays.slice = function (...range) {
    if (this.byteLength >= 8192) counts.out += this.byteLength;
    return slice.apply(this, range);
  };
  return counts;
}

function posted(value) {
  const { port1, port2 } = new MessageChannel();
  port1.postMessage(value);
  const { message } = receiveMessageOnPort(port2);
  port1.close();
  return message;
}

const withOnes = (x) => Object.assign(x, { data: new Float32Array(SIZE).fill(1) });

/** What programs do to an output. Each must come out the same for a tensor of the caller's. */
const USES = {
  nothing: (x) => x,
  "reading its fields": (x) => [x.location, x.dataLocation, x.size, x.data, x.data === x.cpuData],
  "listing its keys": (x) => Reflect.ownKeys(x),
  getData: async (x) => (await x.getData()) === x.data,
  reshaping: (x) => x.reshape([2, SIZE / 2]).data === x.data,
  cloning: structuredClone,
  posting: posted,
  spreading: (x) => ({ ...x }),
  JSON: JSON.stringify,
  logging: (x) => inspect({ x }),
  "changing an element": (x) => x.data.fill(7, 0, 1),
  "changing an element by cpuData": (x) => x.cpuData.fill(7, 0, 1),
  "setting data": withOnes,
  "defining data": (x) => Object.defineProperty(x, "data", { value: times(5).data }),
  "setting dims": (x) => Object.assign(x, { dims: [2, SIZE / 2] }).dims,
  "setting wrong dims": (x) => Object.assign(x, { dims: [3] }).dims,
  "setting the type": (x) => Object.assign(x, { type: "int32" }).type,
  "transferring its buffer": (x) => structuredClone(x.data, { transfer: [x.data.buffer] }),
  disposing: (x) => [x.dispose(), x.location],
  "setting data on an heir": (x) => withOnes(Object.create(x)).data,
  "disposing an heir": (x) => Object.create(x).dispose(),
};
const HOLDERS = {
  "as it is": (x) => x,
  frozen: Object.freeze,
  sealed: Object.seal,
  "behind a Proxy": (x) => new Proxy(x, {}),
  "as a prototype": Object.create,
};

async function outcomeOf(action) {
  try {
    return await action();
  } catch ({ name, code }) {
    return { name, code };
  }
}

for (const [way, hold] of Object.entries(HOLDERS)) {
  test(`an output behaves as a caller's tensor does, ${way}`, async (t) => {
    warningsOf(t);
    for (const [name, use] of Object.entries(USES)) {
      // An object that is frozen or sealed cannot lose its getter, which these two meet.
      if (/logging|defining/.test(name) && /frozen|sealed/.test(way)) continue;
      const session = await open(t);
      const outcomes = [];
      for (const given of [session.runSync({ x: times(1) }).twice, new Tensor(times(2).data)]) {
        const x = hold(given);
        const used = await outcomeOf(() => use(x));
        const fed = await outcomeOf(() => session.runSync({ x }, { consume: ["x"] }).minus.data);
        outcomes.push([used === x || used, fed, x.location, await outcomeOf(() => x.data.slice())]);
      }
      assert.deepEqual(outcomes[0], outcomes[1], name);
    }
  });
}

test("an output that is fed back is copied only when it is read", async (t) => {
  const [session, other] = [await open(t), await open(t)];
  let x = session.runSync({ x: times(1) }, ["twice"]).twice;
  const copies = countCopies(t);
  for (let step = 0; step < 5; step++) {
    const { twice } = await session.run({ x }, ["twice"]);
    x.dispose();
    x = twice;
  }
  other.runSync({ x }, ["minus"]).minus.dispose();
  assert.deepEqual(copies, { in: 0, out: 0 });
  assertTensor(x, times(64), EXACT);
  assert.deepEqual(copies, { in: 0, out: SIZE * 4 });
});

test("an output that the caller reads is plain from then on, until it is fed back", async (t) => {
  const session = await open(t);
  const isPlain = (x) => "value" in Object.getOwnPropertyDescriptor(x, "data");
  assertTensor(session.runSync({ x: times(1) }).twice, times(2));
  const { twice } = session.runSync({ x: times(1) });
  assert.ok(isPlain(twice));
  assert.ok(!isPlain(session.runSync({ x: twice }).twice));
});

test("an output outlives later runs and its session, and feeds another instance", async (t) => {
  const session = await InferenceSession.create(arithmetic);
  const before = await bytesInUse();
  const outputs = [1, 2, 3].map((factor) => session.runSync({ x: times(factor) }).twice);
  env.wasm.numThreads = 3;
  const elsewhere = await open(t).finally(() => delete env.wasm.numThreads);
  assertTensor(elsewhere.runSync({ x: outputs[2] }).minus, times(-6));
  const last = session.runSync({ x: times(4) }).twice;
  await session.release();
  assert.ok((await bytesInUse()) < before);
  for (const [i, x] of [...outputs, last].entries()) assertTensor(x, times(2 * i + 2), EXACT);
});

test("an output that is listed twice, or is the feed itself, has an array of its own", async (t) => {
  const nodes = [node("Identity", "x", "a"), node("Identity", "x", "b")];
  const echo = await open(t, model({ inputs: { x: "float32" }, nodes, outputs: ["a", "b", "a"] }));
  const first = echo.runSync({ x: times(1) });
  const second = echo.runSync({ x: first.a });
  second.a.data.fill(0);
  for (const x of [first.a, first.b, second.b]) assertTensor(x, times(1), EXACT);
});

test("a getter among the feeds may read or dispose an earlier one", async (t) => {
  const inputs = { a: "float32", b: "float32" };
  const adder = await open(t, model({ inputs, nodes: [node("Add", "a, b", "y")], outputs: ["y"] }));
  const meddling = async (action) => {
    const a = (await open(t)).runSync({ x: times(1) }).twice;
    const get = () => action(a) && f32([0]);
    return adder.run(Object.defineProperty({ a }, "b", { get }));
  };
  assertTensor((await meddling((a) => a.data.fill(0))).y, times(0));
  await rejectsWith(
    meddling((a) => !a.dispose()),
    "RELEASED",
    /disposed/,
  );
});

test("a loop that neither disposes nor yields takes no more of the runtime's memory", async (t) => {
  const session = await open(t);
  let x = times(0);
  const loop = (steps) => {
    for (let step = 0; step < steps; step++) x = session.runSync({ x }).twice;
    return bytesInUse();
  };
  const before = await loop(10);
  assert.equal(await loop(2000), before);
});

test("a huge output is copied out if its tensor is still held, and not if it is collected", async () => {
  const repeating = model({
    inputs: { x: "float32[1]" },
    initializers: { shape: tensor("int64", [2 ** 24]) },
    nodes: [node("Expand", "x, shape", "y")],
    outputs: ["y"],
  });
  async function action({ InferenceSession, Tensor }, bytes) {
    const session = await InferenceSession.create(Uint8Array.from(bytes));
    let copies = 0;
    const { slice } = Float32Array.prototype;
    Float32Array.prototype.slice = function () {
      if (this.length > 1) copies++;
      return slice.call(this);
    };
    const held = [];
    for (const x of [1, 2, 3, 4]) {
      await session.run({ x: new Tensor("float32", [x]) }).then(({ y }) => {
        if (x === 2) held.push(y);
      });
      await new Promise((resolve) => setTimeout(resolve));
      gc();
    }
    await session.release();
    return [copies, held[0].data.at(-1)];
  }
  assert.deepEqual((await inFreshProcess(action, [...repeating])).result, [1, 2]);
});

const PROMPT = 40;
const copyOf = ({ type, data, dims }) => new Tensor(type, data.slice(), dims);
const cacheOf = ({ keys, values }, each = (x) => x) => ({ keys: each(keys), values: each(values) });

for (const type of ["float32", "float16"]) {
  test(`a ${type} cache grows in place, and all its lengths can still be read and fed`, async (t) => {
    const [session, copying] = [await open(t, decoder(type)), await open(t, decoder(type))];
    const steps = [session.runSync(decoderFeeds(type, PROMPT))];
    const expected = [cacheOf(copying.runSync(decoderFeeds(type, PROMPT)), copyOf)];
    for (let step = 0; step < 60; step++) {
      const feeds = decoderFeeds(type, 1, cacheOf(expected[step], copyOf));
      expected.push(copying.runSync(feeds));
    }
    const copies = countCopies(t);
    for (let step = 0; step < 60; step++) {
      steps.push(session.runSync(decoderFeeds(type, 1, steps[step])));
    }
    // Only the cache that a larger reserve leaves behind comes out.
    assert.equal(copies.in, 0);
    assert.ok(copies.out < 3 * 2 * expected[60].keys.data.byteLength, `${copies.out} bytes`);

    const branch = session.runSync(decoderFeeds(type, 1, steps[58]));
    assertTensor(branch.keys, expected[59].keys, EXACT);
    for (const step of [...steps.keys()].reverse()) {
      for (const name of Object.keys(expected[step])) {
        assertTensor(steps[step][name], expected[step][name], EXACT);
        steps[step][name].data.fill(0);
      }
    }
  });
}

test("disposing the latest length of a cache leaves the earlier ones", async (t) => {
  const session = await open(t, decoder("float32"));
  const step = (past) => session.runSync(decoderFeeds("float32", 1, past));
  const first = step(session.runSync(decoderFeeds("float32", PROMPT)));
  step(first).keys.dispose();
  const again = step(cacheOf(session.runSync(decoderFeeds("float32", PROMPT)), copyOf));
  assertTensor(first.keys, again.keys, EXACT);
});

test("a caller that looks at the class of each feed's cpuData causes no copy", async (t) => {
  const session = await open(t);
  const run = (x) => {
    assert.ok(x.cpuData instanceof Float32Array);
    return session.runSync({ x }, ["twice"]).twice;
  };
  const x = run(new Tensor(times(1).data));
  const copies = countCopies(t);
  for (let step = 0; step < 3; step++) run(x).dispose();
  assert.deepEqual(copies, { in: 0, out: 0 });
  const { cpuData } = x;
  cpuData[0] = 9;
  assert.deepEqual([cpuData.length, [...cpuData.subarray(0, 2)], x.data[0]], [SIZE, [9, 2], 9]);
  assert.equal(x.cpuData, x.data);
});
