// Dawn for the tests of the API, with ways to watch it and to make it fail. What a function here
// changes lasts as long as its test.
import { beforeEach } from "node:test";
import { installDawn, pollGently } from "../../../tools/webgpu/dawn.js";
import { isOnGpu, library } from "../../support/library.js";

export const { env, InferenceSession, Tensor } = library;

if (!isOnGpu) {
  pollGently();
  await installDawn();
}
export const { gpu } = navigator;

beforeEach(() => {
  for (const name of Object.keys(env.webgpu)) delete env.webgpu[name];
});

export const EITHER = { executionProviders: ["webgpu", "wasm"] };
export const IN_BUFFERS = { preferredOutputLocation: "gpu-buffer" };

/** A session that asks for the GPU alone, unless `options` say otherwise. */
export async function sessionOf(t, model, options) {
  const session = await InferenceSession.create(model, {
    executionProviders: ["webgpu"],
    ...options,
  });
  t.after(() => session.release());
  return session;
}

/** Has sessions use a new device with the default limits, on which nothing is compiled yet. */
export async function ownDevice(t) {
  const device = await (await gpu.requestAdapter()).requestDevice();
  t.after(() => device.destroy());
  env.webgpu.device = device;
  return device;
}

/** Replaces a method by `replacement(original, ...args)`, and gives a function that ends that. */
export function wrap(t, owner, name, replacement) {
  const original = owner[name];
  let isWrapped = true;
  // Tests end their wrappers in any order, so one that is ended stays, and only passes calls on.
  owner[name] = function (...args) {
    const call = original.bind(this);
    return isWrapped ? replacement.call(this, call, ...args) : call(...args);
  };
  const end = () => {
    isWrapped = false;
  };
  t.after(end);
  return end;
}

/** Counts calls by their names. `live` has the buffers that were made since, and not destroyed. */
export function watchCalls(t) {
  const calls = {};
  const live = new Set();
  for (const [type, ...names] of [
    [GPUAdapter, "requestDevice"],
    [GPUDevice, "createBuffer", "createBindGroup", "createComputePipelineAsync"],
    [GPUComputePassEncoder, "dispatchWorkgroups"],
    [GPUBuffer, "mapAsync", "destroy"],
  ]) {
    for (const name of names) {
      calls[name] = 0;
      wrap(t, type.prototype, name, function (original, ...args) {
        calls[name]++;
        const result = original(...args);
        if (name === "createBuffer") live.add(result);
        if (name === "destroy") live.delete(this);
        return result;
      });
    }
  }
  return { calls, live };
}

/** Has sessions use an adapter that claims to be a real GPU's. */
export async function poseAsHardware() {
  const adapter = await gpu.requestAdapter();
  env.webgpu.adapter = Object.defineProperty(adapter, "info", { value: { vendor: "acme" } });
}

/** Puts `stub` in the place of navigator.gpu. */
export function replaceGpu(t, stub) {
  const set = (value) => Object.defineProperty(navigator, "gpu", { value, configurable: true });
  set(stub);
  t.after(() => set(gpu));
}

/**
 * Has devices give invalid buffers for the descriptors that `isRefused` picks, and report that they
 * are out of memory. The result is a function that ends it.
 */
export function failAllocations(t, isRefused) {
  const scopes = [];
  const ends = [
    wrap(t, GPUDevice.prototype, "pushErrorScope", (original, filter) => {
      scopes.push({ filter });
      original(filter);
    }),
    wrap(t, GPUDevice.prototype, "popErrorScope", async (original) => {
      const { error } = scopes.pop();
      const real = await original();
      return error ?? real;
    }),
    wrap(t, GPUDevice.prototype, "createBuffer", (original, descriptor) => {
      if (!isRefused(descriptor)) return original(descriptor);
      scopes.findLast(({ filter }) => filter === "out-of-memory").error = { message: "no room" };
      // No buffer may be mapped both ways.
      const usage = descriptor.usage | GPUBufferUsage.MAP_READ | GPUBufferUsage.MAP_WRITE;
      return original({ ...descriptor, usage });
    }),
  ];
  return () => {
    for (const end of ends) end();
  };
}

/** Spoils the text of each shader. The result is a function that ends it. */
export function spoilShaders(t) {
  return wrap(t, GPUDevice.prototype, "createShaderModule", (original, { label, code }) =>
    original({ label, code: `${code} nonsense` }),
  );
}

/** Holds back a method's promises: `reached` resolves at its first call, and `open` lets them go. */
export function holdBack(t, owner, name) {
  const gate = {};
  const opened = new Promise((resolve) => Object.assign(gate, { open: resolve }));
  gate.reached = new Promise((resolve) => {
    wrap(t, owner, name, async (original, ...args) => {
      resolve();
      const [outcome] = await Promise.allSettled([original(...args), opened]);
      if (outcome.reason) throw outcome.reason;
      return outcome.value;
    });
  });
  return gate;
}

export function bufferWith(device, data, usage = 0) {
  const buffer = device.createBuffer({
    size: data.byteLength,
    usage: usage | GPUBufferUsage.STORAGE,
    mappedAtCreation: true,
  });
  new data.constructor(buffer.getMappedRange()).set(data);
  buffer.unmap();
  return buffer;
}

/** The first `length` floats of a buffer. */
export async function floatsIn(device, buffer, length = buffer.size / 4) {
  const size = 4 * length;
  const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
  const staging = device.createBuffer({ size, usage });
  const encoder = device.createCommandEncoder();
  encoder.copyBufferToBuffer(buffer, 0, staging, 0, size);
  device.queue.submit([encoder.finish()]);
  await staging.mapAsync(GPUMapMode.READ);
  const floats = new Float32Array(staging.getMappedRange().slice(0));
  staging.destroy();
  return floats;
}
