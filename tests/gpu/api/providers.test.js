// Which device a session gets.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { serverWith, warningsOf } from "../../api/surroundings.js";
import { assertTensor, f32, model, node, rejectsWith } from "../../support/index.js";
import {
  EITHER,
  env,
  gpu,
  IN_BUFFERS,
  InferenceSession,
  ownDevice,
  poseAsHardware,
  replaceGpu,
  sessionOf,
  spoilShaders,
  watchCalls,
  wrap,
} from "./dawn.js";
import { counted, doubling, HEAVY_WIDTH, mixed, small } from "./models.js";

const heavy = doubling({ rows: 1, width: HEAVY_WIDTH }).bytes;

/** Checks the session's provider and its answer, and gives the nodes of a profile. */
async function assertOn(provider, session, width = 4) {
  assert.equal(session.provider, provider);
  const { outputs, nodes } = await session.profile({ x: counted([1, width]) });
  assertTensor(outputs.y, counted([1, width], 2));
  assert.equal(nodes.find(({ op }) => /MatMul/.test(op)).device, provider);
  return nodes;
}

test("without the option, or with the CPU first, WebGPU is left alone", async (t) => {
  replaceGpu(t, { requestAdapter: () => assert.fail("an adapter was asked for") });
  for (const executionProviders of [undefined, [], ["wasm", "webgpu"], ["cpu", "webgpu"]]) {
    const nodes = await assertOn("wasm", await sessionOf(t, small, { executionProviders }));
    assert.equal(nodes[0].reason, "");
  }
});

test("WebGPU alone takes even a small model, on any adapter", async (t) => {
  for (const executionProviders of [["webgpu"], [{ name: "webgpu" }], ["cuda", "webgpu"]]) {
    await assertOn(
      "webgpu",
      await sessionOf(t, small, { executionProviders, enableGraphCapture: true }),
    );
  }
});

for (const [what, stub, cause] of [
  ["no navigator.gpu", undefined, /no navigator.gpu.*HTTPS/],
  ["no adapter", { requestAdapter: async () => null }, /gives no adapter/],
  ["a refusal", { requestAdapter: () => Promise.reject(new Error("denied")) }, /denied/],
]) {
  test(`with ${what}, WebGPU alone is an error, and a list with the CPU takes that`, async (t) => {
    const warnings = warningsOf(t);
    replaceGpu(t, stub);
    // No session has had these options, so no adapter is known for them.
    env.webgpu.powerPreference = "low-power";
    await rejectsWith(sessionOf(t, small), "UNSUPPORTED", cause);
    await rejectsWith(sessionOf(t, small), "UNSUPPORTED", /Add "wasm"/);
    const [{ reason }] = await assertOn("wasm", await sessionOf(t, small, EITHER));
    assert.match(reason, cause);
    assert.deepEqual(warnings, []);
  });
}

test("a software adapter is passed over, unless outputs are wanted in its buffers", async (t) => {
  const { calls } = watchCalls(t);
  const adapter = await gpu.requestAdapter();
  env.webgpu.adapter = Object.defineProperty(adapter, "info", {
    value: { architecture: "swiftshader" },
  });
  const [{ reason }] = await assertOn("wasm", await sessionOf(t, heavy, EITHER), HEAVY_WIDTH);
  assert.match(reason, /software/);
  assert.equal(calls.requestDevice, 0);
  assert.equal((await sessionOf(t, small, { ...EITHER, ...IN_BUFFERS })).provider, "webgpu");
});

test("a real GPU takes a heavy model, and leaves a small one and no buffer behind", async (t) => {
  const { live } = watchCalls(t);
  await poseAsHardware();
  const session = await sessionOf(t, small, EITHER);
  assert.match((await assertOn("wasm", session))[0].reason, /too small/);
  assertTensor(session.runSync({ x: counted([1, 4]) }).y, counted([1, 4], 2));
  assert.equal(live.size, 0);
  await assertOn("webgpu", await sessionOf(t, heavy, EITHER), HEAVY_WIDTH);
});

test("an island that is too small stays on the CPU, if the list allows that", async (t) => {
  const w = counted([HEAVY_WIDTH, HEAVY_WIDTH], 0);
  const bytes = model({
    inputs: { x: `float32[1,${HEAVY_WIDTH}]`, aside: "float32[64,64]" },
    initializers: { w },
    nodes: [node("MatMul", "x, w", "y"), node("Transpose", "aside", "flipped")],
    outputs: ["y", "flipped"],
  });
  await poseAsHardware();
  for (const [options, device] of [
    [EITHER, "wasm"],
    [{}, "webgpu"],
  ]) {
    const session = await sessionOf(t, bytes, options);
    const { nodes } = await session.profile({
      x: counted([1, HEAVY_WIDTH]),
      aside: counted([64, 64]),
    });
    assert.equal(session.provider, "webgpu");
    assert.equal(nodes.find(({ op }) => op === "Transpose").device, device);
  }
});

test("falling back reads external data once, and stops at an error of the caller's", async (t) => {
  await poseAsHardware();
  const { bytes, weights } = doubling({ place: { location: "w.bin" } });
  const externalData = [{ path: "w.bin", data: new Response(weights) }];
  await assertOn("wasm", await sessionOf(t, bytes, { ...EITHER, externalData }));
  const onProgress = t.mock.fn(() => assert.fail("enough"));
  await assert.rejects(sessionOf(t, heavy, { ...EITHER, onProgress }), /enough/);
  assert.equal(onProgress.mock.callCount(), 1);
});

test("a wasm file for WebGPU that cannot be fetched leaves the CPU, with a warning", async (t) => {
  const warnings = warningsOf(t);
  const cpuFile = readFileSync(new URL("../../../dist/onnxlet-simd.wasm", import.meta.url));
  const url = `${await serverWith(t, { "/onnxlet-simd.wasm": cpuFile })}/`;
  const usual = env.wasm;
  t.after(() => Object.assign(env, { wasm: usual }));
  env.wasm = { url, simd: "fixed", numThreads: 1 };
  await poseAsHardware();
  await rejectsWith(sessionOf(t, heavy), "LOAD_FAILED", /onnxlet-webgpu.wasm.*404/);
  await assertOn("wasm", await sessionOf(t, heavy, EITHER), HEAVY_WIDTH);
  assert.match(warnings.join(), /running on the CPU.*onnxlet-webgpu.wasm/);
});

test("a shader that does not compile at load leaves the CPU, with a warning", async (t) => {
  const warnings = warningsOf(t);
  await poseAsHardware();
  spoilShaders(t);
  await assertOn("wasm", await sessionOf(t, heavy, EITHER), HEAVY_WIDTH);
  assert.match(warnings.join(), /running on the CPU.*cannot compile/);
});

test("a profile has each node's device, its time on the GPU, or why it is not there", async (t) => {
  const { outputs, nodes } = await (await sessionOf(t, mixed)).profile({
    x: f32([
      [1, 2],
      [3, 4],
    ]),
  });
  assertTensor(outputs.det, f32(-2));
  assertTensor(
    outputs.square,
    f32([
      [7, 10],
      [15, 22],
    ]),
  );
  const [det, product] = [/Det/, /MatMul/].map((name) => nodes.find(({ op }) => name.test(op)));
  assert.deepEqual(
    [det.device, det.gpuTime, product.device, product.reason],
    ["wasm", undefined, "webgpu", ""],
  );
  assert.match(det.reason, /no shader/);
  assert.ok(product.gpuTime >= 0);
});

test("runSync is refused, and the session goes on", async (t) => {
  const session = await sessionOf(t, small);
  await rejectsWith(
    () => session.runSync({ x: counted([1, 4]) }),
    "UNSUPPORTED",
    /runSync.*GPU.*use run/,
  );
  await assertOn("webgpu", session);
});

test("sessions share one device for each set of options, which env.webgpu tells", async (t) => {
  const asked = [];
  wrap(t, gpu, "requestAdapter", (original, options) => asked.push(options) && original(options));
  await sessionOf(t, small);
  const usual = env.webgpu.device;
  asked.length = 0;
  const { calls } = watchCalls(t);
  env.webgpu.powerPreference = "high-performance";
  await Promise.all([sessionOf(t, small), sessionOf(t, small)]);
  await assertOn("webgpu", await sessionOf(t, small));
  assert.deepEqual(
    asked.map((options) => options.powerPreference),
    ["high-performance"],
  );
  assert.equal(calls.requestDevice, 1);
  assert.ok(env.webgpu.adapter instanceof GPUAdapter && env.webgpu.device instanceof GPUDevice);
  assert.notEqual(env.webgpu.device, usual);
});

test("a caller's adapter counts even after a session, and needs no navigator.gpu", async (t) => {
  await sessionOf(t, small);
  const earlier = env.webgpu.device;
  const adapter = await gpu.requestAdapter();
  env.webgpu.adapter = adapter;
  replaceGpu(t, undefined);
  const { calls } = watchCalls(t);
  for (const _ of [1, 2]) await assertOn("webgpu", await sessionOf(t, small));
  assert.equal(calls.requestDevice, 1);
  assert.equal(env.webgpu.adapter, adapter);
  assert.notEqual(env.webgpu.device, earlier);
});

test("an adapter that has given its device away is an error that says what to do", async (t) => {
  warningsOf(t);
  await poseAsHardware();
  const device = await env.webgpu.adapter.requestDevice();
  await rejectsWith(sessionOf(t, small), "GPU_FAILED", /gives no device.*set env.webgpu.device/s);
  await assertOn("wasm", await sessionOf(t, heavy, EITHER), HEAVY_WIDTH);
  env.webgpu.device = device;
  await assertOn("webgpu", await sessionOf(t, small));
});

test("a caller's device is taken from the provider's options, env.webgpu or a promise", async (t) => {
  const [first, second] = [await ownDevice(t), await ownDevice(t)];
  const users = new Set();
  wrap(t, GPUDevice.prototype, "createBuffer", function (original, descriptor) {
    users.add(this);
    return original(descriptor);
  });
  for (const [flag, options, expected] of [
    [second, { executionProviders: [{ name: "webgpu", device: first }] }, first],
    [second, {}, second],
    [Promise.resolve(first), {}, first],
  ]) {
    users.clear();
    env.webgpu.device = flag;
    await assertOn("webgpu", await sessionOf(t, small, options));
    assert.ok(users.size === 1 && users.has(expected));
    assert.equal(env.webgpu.device, flag);
  }
});

test("what is no adapter or device is refused by name", async (t) => {
  env.webgpu.adapter = gpu.requestAdapter();
  await rejectsWith(sessionOf(t, small), "INVALID_INPUT", /env.webgpu.adapter/);
  const executionProviders = [{ name: "webgpu", device: "gpu" }];
  await rejectsWith(
    InferenceSession.create(small, { executionProviders }),
    "INVALID_INPUT",
    /device/,
  );
});
