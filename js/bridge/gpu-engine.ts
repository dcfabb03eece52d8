// Gives the engine of a WebGPU session its device, on the thread that will run it.

import { env } from "../core/env.js";
import { loadFailed, messageOf, OnnxletError } from "../core/error.js";
import type { Choice, Gpu } from "../gpu/device.js";
import { host } from "../hosts/host.js";
import type { Engine } from "./engine.js";

/** Each device has an instance of the module to itself. */
const engines = new WeakMap<Gpu, Engine>();

function importGpu() {
  if (!host.importGpu) {
    throw new OnnxletError("UNSUPPORTED", 'this entry point has no WebGPU; import "onnxlet"');
  }
  return host.importGpu().catch((cause) => {
    throw loadFailed(`cannot load onnxlet-webgpu.js: ${messageOf(cause)}`, cause);
  });
}

/** Throws if there is no GPU to be had. It opens no device. */
export async function requireGpu(choice: Choice): Promise<void> {
  await (await importGpu()).requireAdapter(choice, OnnxletError);
}

export async function withGpu({ module }: Engine, choice: Choice): Promise<Engine> {
  const { openGpu, GpuQueue } = await importGpu();
  const gpu = await openGpu(choice, OnnxletError);
  if (gpu.adapter) Object.assign(env.webgpu, { adapter: gpu.adapter, device: gpu.device });
  let engine = engines.get(gpu);
  if (engine?.module !== module) {
    engine = { module, threads: 1, openQueue: (wire) => new GpuQueue(gpu, wire) };
    engines.set(gpu, engine);
  }
  return engine;
}
