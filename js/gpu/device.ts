// Opens a device, once for all the sessions that share it.

import { Copier } from "./copier.js";
import { type ErrorClass, Failures } from "./failures.js";
import { Programs } from "./programs.js";

export interface Gpu {
  device: GPUDevice;
  failures: Failures;
  programs: Programs;
  copier: Copier;
  /** The most that one tensor may take. */
  bufferBytes: number;
}

const FEATURES: GPUFeatureName[] = ["shader-f16", "timestamp-query"];
const LIMITS = [
  "maxBufferSize",
  "maxStorageBufferBindingSize",
  "maxStorageBuffersPerShaderStage",
] as const;

const ofDevices = new WeakMap<GPUDevice, Gpu>();
const ofAdapters = new WeakMap<GPUAdapter, Promise<Gpu>>();
const ours = new WeakSet<GPUDevice>();

/** Whether we have opened it, and not the caller. */
export const isOurs = (device: GPUDevice) => ours.has(device);

/** Undefined if we have not asked it for a device. */
export const gpuOfAdapter = (adapter: GPUAdapter) => ofAdapters.get(adapter);

export function useDevice(device: GPUDevice, errorClass: ErrorClass): Gpu {
  let gpu = ofDevices.get(device);
  if (gpu) return gpu;
  const failures = new Failures(device, errorClass);
  const { maxBufferSize, maxStorageBufferBindingSize } = device.limits;
  const most = Math.min(maxBufferSize, maxStorageBufferBindingSize, 2 ** 31 - 1);
  gpu = {
    device,
    failures,
    programs: new Programs(device, failures),
    copier: new Copier(device),
    bufferBytes: most - (most % 16),
  };
  ofDevices.set(device, gpu);
  return gpu;
}

async function open(adapter: GPUAdapter, errorClass: ErrorClass): Promise<Gpu> {
  const requiredFeatures = FEATURES.filter((feature) => adapter.features.has(feature));
  const requiredLimits = Object.fromEntries(LIMITS.map((name) => [name, adapter.limits[name]]));
  try {
    const device = await adapter.requestDevice({ requiredFeatures, requiredLimits });
    ours.add(device);
    return useDevice(device, errorClass);
  } catch (cause) {
    const message =
      `the WebGPU adapter gives no device (${(cause as Error)?.message}). ` +
      "If it has given one to your own code, set env.webgpu.device to that";
    throw new errorClass("GPU_FAILED", message, { cause });
  }
}

export function useAdapter(adapter: GPUAdapter, errorClass: ErrorClass): Promise<Gpu> {
  const gpu = ofAdapters.get(adapter) ?? open(adapter, errorClass);
  ofAdapters.set(adapter, gpu);
  return gpu;
}
