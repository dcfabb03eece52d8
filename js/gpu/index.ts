// The part of the library that only WebGPU sessions need. Pages fetch it on first use.

import type { Engine } from "../bridge/engine.js";
import type { Env } from "../core/env.js";
import { adapterFor, type Choice } from "./adapters.js";
import { type Gpu, useAdapter, useDevice } from "./device.js";
import { Driver } from "./driver.js";
import type { ErrorClass } from "./failures.js";

export { choose } from "./adapters.js";

/** Each device has an instance of the module to itself. */
const engines = new WeakMap<Gpu, Engine>();

/** Opens the device, and unless that is the caller's, tells of it in `flags`. */
export async function engineFor(
  { module }: Engine,
  choice: Choice,
  flags: Env.WebGpuFlags,
  errorClass: ErrorClass,
): Promise<Engine> {
  let gpu = choice.device && useDevice(choice.device, errorClass);
  if (!gpu) {
    const adapter = await adapterFor(choice, errorClass);
    gpu = await useAdapter(adapter, errorClass);
    Object.assign(flags, { adapter, device: gpu.device });
  }
  if (await gpu.failures.isLost()) {
    const advice = choice.device ? "give another" : "create the session again";
    throw new errorClass("DEVICE_LOST", `the GPU device is lost; ${advice}`);
  }
  let engine = engines.get(gpu);
  if (engine?.module !== module) {
    engine = { module, threads: 1, openDriver: (wire) => new Driver(gpu, wire) };
    engines.set(gpu, engine);
  }
  return engine;
}
