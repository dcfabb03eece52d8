// Tensors in GPU buffers.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { Tensor as TheirTensor } from "onnxruntime-common";
import { assertTensor, f32, i64, model, node, rejectsWith, tensor } from "../../support/index.js";
import {
  bufferWith,
  env,
  floatsIn,
  IN_BUFFERS,
  ownDevice,
  sessionOf,
  Tensor,
  watchCalls,
} from "./dawn.js";
import { counted, mixed, small } from "./models.js";

const { COPY_DST, COPY_SRC, STORAGE, UNIFORM } = GPUBufferUsage;
const dims = [2, 4];
const x = counted(dims);
const twice = counted(dims, 2);

const onGpu = (device, { type, data, dims }, usage, Class = Tensor) =>
  Class.fromGpuBuffer(bufferWith(device, data, usage), { dataType: type, dims });

test("a caller's buffer is a feed, in our tensor or onnxruntime's, with no read-back", async (t) => {
  const session = await sessionOf(t, small, IN_BUFFERS);
  const { calls } = watchCalls(t);
  for (const Class of [Tensor, TheirTensor]) {
    const feed = onGpu(env.webgpu.device, x, 0, Class);
    calls.mapAsync = 0;
    const { y } = await session.run({ x: feed });
    assert.equal(calls.mapAsync, 0);
    assert.deepEqual(await y.getData(true), twice.data);
    assert.equal(feed.location, "gpu-buffer");
  }
});

test("a feed's buffer is read anew in each run", async (t) => {
  const device = await ownDevice(t);
  const session = await sessionOf(t, small);
  const feed = onGpu(device, x, COPY_DST);
  for (const start of [0, 10]) {
    device.queue.writeBuffer(feed.gpuBuffer, 0, counted(dims, 1, start).data);
    assertTensor((await session.run({ x: feed })).y, counted(dims, 2, start));
  }
});

test("a node on the CPU reads a caller's buffer, even one that allows no copy", async (t) => {
  const device = await ownDevice(t);
  const session = await sessionOf(t, mixed);
  for (const usage of [COPY_SRC, 0]) {
    const { det } = await session.run({
      x: onGpu(
        device,
        f32([
          [1, 2],
          [3, 4],
        ]),
        usage,
      ),
    });
    assertTensor(det, f32(-2));
  }
});

test("an output that is a feed gets a buffer of its own", async (t) => {
  const device = await ownDevice(t);
  const bytes = model({
    inputs: { x: "uint8[n]" },
    nodes: [node("Identity", "x", "y")],
    outputs: ["y"],
  });
  const session = await sessionOf(t, bytes, IN_BUFFERS);
  const feed = Tensor.fromGpuBuffer(bufferWith(device, Uint8Array.of(1, 2, 3, 4)), {
    dataType: "uint8",
    dims: [3],
  });
  const { y } = await session.run({ x: feed });
  feed.gpuBuffer.destroy();
  assert.deepEqual(await y.getData(), Uint8Array.of(1, 2, 3));
  for (const value of [tensor("uint8", [7]), tensor("uint8", [], [0])]) {
    assert.deepEqual(await (await session.run({ x: value })).y.getData(), value.data);
  }
});

test("preferredOutputLocation leaves the named outputs on the GPU", async (t) => {
  const preferredOutputLocation = { y: "gpu-buffer", flipped: "cpu" };
  const { y, flipped } = await (await sessionOf(t, small, { preferredOutputLocation })).run({ x });
  assert.deepEqual(
    [y.location, y.type, y.dims, y.size, flipped.location],
    ["gpu-buffer", "float32", dims, 8, "cpu"],
  );
  assert.deepEqual(await floatsIn(env.webgpu.device, y.gpuBuffer, 8), twice.data);
  await rejectsWith(() => y.data, "INVALID_INPUT", /getData/);
  await rejectsWith(() => flipped.gpuBuffer, "INVALID_INPUT", /not on the GPU/);
  assert.equal({ ...y }.location, "gpu-buffer");
});

test("getData downloads once, and frees the buffer only if it is asked to", async (t) => {
  const { calls, live } = watchCalls(t);
  const session = await sessionOf(t, small, IN_BUFFERS);
  const { y, flipped } = await session.run({ x });
  await session.release();
  const [kept, freed] = [y.gpuBuffer, flipped.gpuBuffer];
  assert.equal(await y.getData(), await y.getData());
  assert.equal(calls.mapAsync, 1);
  assertTensor({ ...y }, twice);
  assert.deepEqual([y.location, y.gpuBuffer], ["cpu", kept]);
  await flipped.getData(true);
  assertTensor(
    flipped,
    f32([
      [0, 8],
      [2, 10],
      [4, 12],
      [6, 14],
    ]),
  );
  assert.deepEqual([live.has(kept), live.has(freed)], [true, false]);
  y.dispose();
  assert.equal(live.size, 0);
  await rejectsWith(() => y.gpuBuffer, "RELEASED", /disposed/);
  await rejectsWith(y.getData(), "RELEASED", /disposed/);
});

test("a tensor that is disposed during getData still gives its data, and stays disposed", async (t) => {
  const session = await sessionOf(t, small, IN_BUFFERS);
  const { y } = await session.run({ x });
  const reading = y.getData(true);
  y.dispose();
  await session.run({ x: counted(dims, 5) });
  assert.deepEqual([await reading, y.location], [twice.data, "none"]);
});

test("no later run changes an output, even if only its buffer is kept", async (t) => {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const session = await sessionOf(t, small, IN_BUFFERS);
  const buffer = await session.run({ x }).then(({ y }) => y.gpuBuffer);
  for (let i = 0; i < 3; i++) {
    collect();
    await sleep(1);
    await session.run({ x: counted(dims, 5) });
  }
  assert.deepEqual(await floatsIn(env.webgpu.device, buffer, 8), twice.data);
});

test("resident outputs feed later runs, of other sessions too, and can be consumed", async (t) => {
  const sessions = [await sessionOf(t, small), await sessionOf(t, small)];
  const { calls } = watchCalls(t);
  let feed = x;
  for (let step = 0; step < 6; step++) {
    const { y } = await sessions[step % 2].run({ x: feed }, ["y"], {
      resident: ["y"],
      consume: ["x"],
    });
    assert.deepEqual([y.location, feed.location], ["gpu-buffer", step ? "none" : x.location]);
    feed = y;
  }
  assert.equal(calls.mapAsync, 0);
  assert.deepEqual(await feed.getData(), counted(dims, 64).data);
});

test("an output with other dims is a feed, and may be consumed", async (t) => {
  const session = await sessionOf(t, small);
  const { flipped } = await session.run({ x }, { resident: ["flipped"] });
  flipped.dims = [3, 4];
  await rejectsWith(session.run({ x: flipped }), "INVALID_INPUT", /input "x".*12/);
  flipped.dims = dims;
  const { y } = await session.run({ x: flipped }, { consume: ["x"] });
  assertTensor(
    y,
    f32([
      [0, 16, 4, 20],
      [8, 24, 12, 28],
    ]),
  );
});

test("a preallocated output on the GPU is filled, whatever else its usage allows", async (t) => {
  const device = await ownDevice(t);
  const { live } = watchCalls(t);
  const session = await sessionOf(t, small);
  for (const [usage, Class] of [
    [COPY_SRC | COPY_DST, Tensor],
    [COPY_SRC, TheirTensor],
  ]) {
    const target = onGpu(device, counted(dims, 0), usage, Class);
    const flipped = new Tensor("float32", new Float32Array(8), [4, 2]);
    const outputs = await session.run({ x }, { y: target, flipped });
    assert.ok(outputs.y === target && outputs.flipped === flipped);
    assert.deepEqual(await floatsIn(device, target.gpuBuffer), twice.data);
    assert.equal(flipped.data[1], 8);
    await rejectsWith(
      session.run({ x: counted([1, 4]) }, { y: target }),
      "INVALID_INPUT",
      /\[1,4\].*\[2,4\]/,
    );
    target.gpuBuffer.destroy();
  }
  await session.release();
  assert.equal(live.size, 0);
});

test("fromGpuBuffer calls the caller's download and dispose, and checks the buffer", async (t) => {
  const device = await ownDevice(t);
  const buffer = bufferWith(device, x.data, COPY_SRC);
  const dispose = t.mock.fn();
  const owner = Tensor.fromGpuBuffer(buffer, {
    dims,
    download: () => floatsIn(device, buffer),
    dispose,
  });
  await rejectsWith(() => owner.reshape([8]), "INVALID_INPUT", /owns/);
  assert.deepEqual(await owner.getData(true), x.data);
  owner.dispose();
  assert.equal(dispose.mock.callCount(), 1);
  const plain = Tensor.fromGpuBuffer(buffer, { dims });
  assert.equal(plain.reshape([8]).gpuBuffer, buffer);
  for (const [action, message] of [
    [() => plain.getData(), /download/],
    [() => plain.reshape([4]), /\[4\]/],
    [() => Tensor.fromGpuBuffer(buffer, { dims: [9] }), /36 bytes.*32/],
    [() => Tensor.fromGpuBuffer(buffer, { dims: [-1] }), /dims|dimension/],
    [() => Tensor.fromGpuBuffer(buffer, { dims, dataType: "string" }), /strings/],
    [
      () => Tensor.fromGpuBuffer(device.createBuffer({ size: 32, usage: UNIFORM }), { dims }),
      /STORAGE/,
    ],
  ]) {
    await rejectsWith(action, "INVALID_INPUT", message);
  }
});

test("a session on the CPU refuses tensors on the GPU, until they are downloaded", async (t) => {
  const { y } = await (await sessionOf(t, small, IN_BUFFERS)).run({ x });
  const onCpu = await sessionOf(t, small, { executionProviders: ["wasm"], ...IN_BUFFERS });
  await rejectsWith(onCpu.run({ x: y }), "INVALID_INPUT", /feed is on the GPU/);
  await rejectsWith(onCpu.run({ x }, { y }), "INVALID_INPUT", /fetches is on the GPU/);
  await y.getData();
  assertTensor((await onCpu.run({ x: y })).y, counted(dims, 4));
});

test("a buffer that is destroyed, or another device's, is an error and no answer", async (t) => {
  const [other, device] = [await ownDevice(t), await ownDevice(t)];
  const session = await sessionOf(t, small);
  const destroyed = onGpu(device, x);
  destroyed.gpuBuffer.destroy();
  await rejectsWith(session.run({ x: destroyed }), "GPU_FAILED", /destroyed/);
  await rejectsWith(session.run({ x: onGpu(other, x) }), "GPU_FAILED", /device/i);
  assertTensor((await session.run({ x })).y, twice);
});

test("a tensor past the binding limit goes to the CPU, from a caller's buffer too", async (t) => {
  const device = await ownDevice(t);
  const length = device.limits.maxStorageBufferBindingSize / 4 + 64;
  const bytes = model({
    inputs: { x: "float32[n]" },
    initializers: { start: i64([-2]), end: i64([length]) },
    nodes: [node("Slice", "x, start, end", "y")],
    outputs: ["y"],
  });
  const session = await sessionOf(t, bytes);
  const data = new Float32Array(length).fill(7, -1);
  const buffer = device.createBuffer({ size: 4 * length, usage: STORAGE | COPY_DST | COPY_SRC });
  device.queue.writeBuffer(buffer, 4 * length - 4, Float32Array.of(7));
  for (const feed of [new Tensor(data), Tensor.fromGpuBuffer(buffer, { dims: [length] })]) {
    const { outputs, nodes } = await session.profile({ x: feed });
    assertTensor(outputs.y, f32([0, 7]));
    assert.match(nodes[0].reason, /past the GPU's limit of 134217728/);
  }
});
