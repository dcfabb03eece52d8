// A lost device, a failed allocation and a shader that does not compile.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertTensor, filled, model, node, rejectsWith } from "../../support/index.js";
import {
  env,
  failAllocations,
  gpu,
  holdBack,
  IN_BUFFERS,
  ownDevice,
  replaceGpu,
  sessionOf,
  spoilShaders,
  watchCalls,
  wrap,
} from "./dawn.js";
import { counted, doubling, small } from "./models.js";

const x = counted([2, 4]);
const assertWorks = async (session) =>
  assertTensor((await session.run({ x })).y, counted([2, 4], 2));

test("after a device is lost, its sessions and tensors fail, and new sessions work", async (t) => {
  const session = await sessionOf(t, small);
  const { y } = await session.run({ x }, { resident: ["y"] });
  const { device } = env.webgpu;
  device.destroy();
  const fresh = sessionOf(t, small);
  await rejectsWith(session.run({ x }), "DEVICE_LOST", /lost.*create the session again/is);
  await rejectsWith(session.run({ x }, { resident: ["y", "flipped"] }), "DEVICE_LOST", /lost/);
  await rejectsWith(y.getData(), "DEVICE_LOST", /lost/);
  await assertWorks(await fresh);
  assert.notEqual(env.webgpu.device, device);
});

for (const [moment, owner, name] of [
  ["its results are read back", GPUBuffer.prototype, "mapAsync"],
  ["its shaders are compiled", GPUDevice.prototype, "createComputePipelineAsync"],
]) {
  test(`a run fails if the device is lost while ${moment}`, async (t) => {
    const device = await ownDevice(t);
    const session = await sessionOf(t, small);
    const gate = holdBack(t, owner, name);
    const running = session.run({ x });
    await gate.reached;
    device.destroy();
    gate.open();
    await rejectsWith(running, "DEVICE_LOST", /lost/);
  });
}

test("a load fails if the device is lost on the way", async (t) => {
  const device = await ownDevice(t);
  const onProgress = () => device.destroy();
  await rejectsWith(
    sessionOf(t, doubling({ width: 256 }).bytes, { onProgress }),
    "DEVICE_LOST",
    /lost/,
  );
  await rejectsWith(sessionOf(t, small), "DEVICE_LOST", /give another/);
});

test("a caller's adapter whose device is lost is replaced, if there is a way to", async (t) => {
  const adapter = await gpu.requestAdapter();
  env.webgpu.adapter = adapter;
  await sessionOf(t, small);
  env.webgpu.device.destroy();
  await t.test("without navigator.gpu", async (t) => {
    env.webgpu.adapter = adapter;
    replaceGpu(t, undefined);
    await rejectsWith(sessionOf(t, small), "DEVICE_LOST", /set a new adapter/);
  });
  env.webgpu.adapter = adapter;
  await assertWorks(await sessionOf(t, small));
});

test("weights that do not fit fail the load, which leaves no buffer", async (t) => {
  await ownDevice(t);
  const { live } = watchCalls(t);
  const end = failAllocations(t, ({ size }) => size > 1000);
  const loading = sessionOf(t, doubling({ width: 256 }).bytes);
  await rejectsWith(loading, "OUT_OF_MEMORY", /1 MB of weights.*GPU is out of memory: no room/);
  assert.equal(live.size, 0);
  end();
  await assertWorks(await sessionOf(t, small));
});

test("each allocation of a run may fail, and the session goes on", async (t) => {
  await ownDevice(t);
  const { calls, live } = watchCalls(t);
  const first = await sessionOf(t, small);
  calls.createBuffer = 0;
  await assertWorks(first);
  await first.release();
  const count = calls.createBuffer;
  assert.ok(count >= 4);
  for (let refused = 0; refused < count; refused++) {
    const session = await sessionOf(t, small);
    let made = 0;
    const end = failAllocations(t, () => made++ === refused);
    const [failed, beside] = await Promise.allSettled([session.run({ x }), session.run({ x })]);
    end();
    assert.equal(failed.reason?.code, "OUT_OF_MEMORY", `allocation ${refused}`);
    // It may have taken the faulty buffer from the first.
    if (beside.value) assertTensor(beside.value.y, counted([2, 4], 2));
    else assert.equal(beside.reason.code, "GPU_FAILED");
    await assertWorks(session);
    await session.release();
    assert.equal(live.size, 0);
  }
});

test("getData can be tried again after its allocation has failed", async (t) => {
  await ownDevice(t);
  const { y } = await (await sessionOf(t, small, IN_BUFFERS)).run({ x });
  const end = failAllocations(t, () => true);
  await rejectsWith(y.getData(), "OUT_OF_MEMORY", /no room/);
  end();
  assert.deepEqual(await y.getData(), counted([2, 4], 2).data);
});

test("a shader that does not compile fails the load or the run, and is tried again", async (t) => {
  await ownDevice(t);
  const { live } = watchCalls(t);
  const end = spoilShaders(t);
  const cause = /cannot compile the shader "\w+".*nonsense/s;
  await rejectsWith(sessionOf(t, doubling({ rows: 2 }).bytes), "GPU_FAILED", cause);
  assert.equal(live.size, 0);
  const session = await sessionOf(t, small);
  await rejectsWith(session.run({ x }), "GPU_FAILED", cause);
  end();
  await assertWorks(session);
});

test("a model that does not fit is refused with its size, before it is uploaded", async (t) => {
  const layers = Array.from({ length: 12 }, (_, index) => index);
  const weights = (index) => filled("float32", [512, 512], (i) => (index + i) / 3);
  const bytes = model({
    inputs: { x0: "float32[1,512]" },
    initializers: Object.fromEntries(layers.map((i) => [`w${i}`, weights(i)])),
    nodes: layers.map((i) => node("MatMul", `x${i}, w${i}`, `x${i + 1}`)),
    outputs: ["x12"],
  });
  await ownDevice(t);
  const { live } = watchCalls(t);
  const held = () => [...live].reduce((sum, { size }) => sum + size, 0);
  const end = failAllocations(t, ({ size }) => held() + size > 10e6);
  let uploads = 0;
  wrap(t, GPUQueue.prototype, "writeBuffer", (original, ...args) => {
    uploads++;
    original(...args);
  });
  await rejectsWith(sessionOf(t, bytes), "OUT_OF_MEMORY", /take 12\.6 MB.* room for 9\.8 MB/);
  assert.deepEqual([uploads, live.size], [0, 0]);
  end();
  await sessionOf(t, bytes);
});
