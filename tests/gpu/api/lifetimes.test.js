// What sessions make on the device and when, and runs that overlap or are cut short.
import assert from "node:assert/strict";
import { test } from "node:test";
import { counting, FOR_EVER } from "../../api/models.js";
import {
  assertTensor,
  f32,
  i64,
  model,
  node,
  rejectsWith,
  runOnce,
  seeded,
} from "../../support/index.js";
import { holdBack, IN_BUFFERS, ownDevice, sessionOf, watchCalls } from "./dawn.js";
import { counted, doubling, mixed, small } from "./models.js";

const x = counted([2, 4]);
const twice = counted([2, 4], 2);
const fixed = doubling({ rows: 2 }).bytes;

test("with fixed shapes, create compiles all programs side by side, and runs none", async (t) => {
  for (const [bytes, freeDimensionOverrides] of [[fixed], [small, { rows: 2 }]]) {
    await t.test(freeDimensionOverrides ? "by overrides" : "by the model", async (t) => {
      await ownDevice(t);
      const { calls, live } = watchCalls(t);
      const gate = holdBack(t, GPUDevice.prototype, "createComputePipelineAsync");
      const creating = sessionOf(t, bytes, { freeDimensionOverrides });
      await gate.reached;
      assert.equal(calls.createComputePipelineAsync, 2);
      gate.open();
      const session = await creating;
      assert.deepEqual([calls.dispatchWorkgroups, calls.createBuffer, live.size], [0, 1, 1]);
      assertTensor((await session.run({ x })).y, twice);
      assert.equal(calls.createComputePipelineAsync, 2);
    });
  }
});

test("create draws no random number, and passes over what refuses zeros", async (t) => {
  const bytes = model({
    inputs: { x: "float32[2,4]", shape: "int64[1]" },
    nodes: [
      node("RandomUniformLike", "x", "drawn", { seed: 1.5 }),
      node("Reshape", "x, shape", "flat"),
    ],
    outputs: ["drawn", "flat"],
  });
  const reversed = model({
    inputs: { x: "float32[2,4]", shape: "int64[1]" },
    nodes: [
      node("Reshape", "x, shape", "flat"),
      node("RandomUniformLike", "flat", "drawn", { seed: 1.5 }),
    ],
    outputs: ["drawn", "flat"],
  });
  for (const each of [bytes, reversed]) {
    const feeds = { x, shape: i64([8]) };
    const { drawn } = await runOnce(each, feeds, { executionProviders: ["wasm"] });
    assertTensor((await (await sessionOf(t, each)).run(feeds)).drawn, drawn);
  }
});

test("a warm run makes no buffer, bind group or pipeline, and waits once", async (t) => {
  const session = await sessionOf(t, small);
  await session.run({ x });
  const { calls } = watchCalls(t);
  for (let run = 0; run < 5; run++) assertTensor((await session.run({ x })).y, twice);
  const { dispatchWorkgroups, mapAsync, ...others } = calls;
  assert.deepEqual([dispatchWorkgroups, mapAsync], [10, 5]);
  assert.ok(
    Object.values(others).every((count) => count === 0),
    JSON.stringify(others),
  );
});

test("1,000 runs with changing shapes level off, and release destroys every buffer", async (t) => {
  await ownDevice(t);
  const { calls, live } = watchCalls(t);
  const session = await sessionOf(t, small);
  const random = seeded(1);
  const halves = [];
  for (const _ of [1, 2]) {
    const peak = { buffers: 0, bytes: 0 };
    for (let run = 0; run < 500; run++) {
      const rows = random.int(2, 300);
      assertTensor((await session.run({ x: counted([rows, 4]) })).y, counted([rows, 4], 2));
      peak.buffers = Math.max(peak.buffers, live.size);
      peak.bytes = Math.max(
        peak.bytes,
        [...live].reduce((sum, { size }) => sum + size, 0),
      );
    }
    halves.push({ ...peak, pipelines: calls.createComputePipelineAsync });
  }
  const [early, late] = halves;
  assert.equal(late.pipelines, early.pipelines);
  assert.ok(late.buffers <= 16 && late.bytes <= 1.25 * early.bytes, JSON.stringify(halves));
  await session.profile({ x });
  await session.release();
  assert.equal(live.size, 0);
});

test("runs that overlap, in several sessions, each get their own answer", async (t) => {
  await ownDevice(t);
  const [plain, inBuffers, both] = await Promise.all([
    sessionOf(t, small),
    sessionOf(t, small, IN_BUFFERS),
    sessionOf(t, mixed),
  ]);
  const check = async (i) => {
    const dims = [2 + (i % 3), 4];
    const feed = counted(dims, 1, i);
    const running = (i % 2 ? plain : inBuffers).run({ x: feed });
    feed.data.fill(-1);
    const { det, square } = await both.run({
      x: f32([
        [i, 0],
        [0, 2],
      ]),
    });
    assert.deepEqual([det.data[0], square.data[0]], [2 * i, i * i]);
    assert.deepEqual(await (await running).y.getData(true), counted(dims, 2, i).data);
  };
  await Promise.all(Array.from({ length: 24 }, (_, i) => check(i + 1)));
});

for (const [moment, owner, name] of [
  ["its results are read back", GPUBuffer.prototype, "mapAsync"],
  ["its shaders are compiled", GPUDevice.prototype, "createComputePipelineAsync"],
]) {
  test(`release ends a run while ${moment}, and leaves no buffer`, async (t) => {
    await ownDevice(t);
    const { live } = watchCalls(t);
    const session = await sessionOf(t, small);
    const gate = holdBack(t, owner, name);
    const running = session.run({ x });
    await gate.reached;
    await session.release();
    gate.open();
    await rejectsWith(running, "RELEASED", /released/);
    assert.equal(live.size, 0);
  });

  test(`a signal ends a run at once while ${moment}, and the session goes on`, async (t) => {
    await ownDevice(t);
    const session = await sessionOf(t, small);
    const gate = holdBack(t, owner, name);
    const controller = new AbortController();
    const running = session.run({ x: counted([2, 4], 9) }, { signal: controller.signal });
    await gate.reached;
    controller.abort(new Error("enough"));
    await assert.rejects(running, /enough/);
    const next = session.run({ x });
    gate.open();
    assertTensor((await next).y, twice);
  });
}

test("a signal ends a loop that would not", async (t) => {
  const session = await sessionOf(t, counting);
  const signal = AbortSignal.timeout(50);
  await assert.rejects(session.run({ trips: i64(FOR_EVER), x: f32(0) }, { signal }), {
    name: "TimeoutError",
  });
  assertTensor((await session.run({ trips: i64(3), x: f32(0) })).y, f32(3));
});

test("a signal ends a load amid the weights or the shaders, and leaves no buffer", async (t) => {
  await ownDevice(t);
  const { live } = watchCalls(t);
  const early = new AbortController();
  const onProgress = ({ loaded }) => loaded > 0 && early.abort(new Error("early"));
  const { bytes } = doubling({ width: 256 });
  await assert.rejects(sessionOf(t, bytes, { signal: early.signal, onProgress }), /early/);
  assert.equal(live.size, 0);

  const gate = holdBack(t, GPUDevice.prototype, "createComputePipelineAsync");
  const late = new AbortController();
  const creating = sessionOf(t, fixed, { signal: late.signal });
  await gate.reached;
  late.abort(new Error("late"));
  await assert.rejects(creating, /late/);
  gate.open();
  const session = await sessionOf(t, fixed);
  assertTensor((await session.run({ x })).y, twice);
  await session.release();
  assert.equal(live.size, 0);
});
