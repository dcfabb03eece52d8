// Finds an adapter and opens its device, once for all the sessions that can share it.

import type { Env } from "../core/env.js";
import { type ErrorClass, Failures } from "./failures.js";
import { Programs } from "./programs.js";

export interface Gpu {
  device: GPUDevice;
  /** Undefined for a caller's own device. */
  adapter: GPUAdapter | undefined;
  failures: Failures;
  programs: Programs;
  /** The most that one tensor may take. */
  bufferBytes: number;
  /** As read_accelerator in wasm/with_gpu.cpp takes them. */
  limits: number[];
}

export interface Choice extends Pick<Env.WebGpuFlags, "powerPreference" | "forceFallbackAdapter"> {
  adapter?: GPUAdapter;
  device?: GPUDevice;
  /** Whether the CPU may take the model. */
  mayFallBack: boolean;
  /** Whether the caller wants outputs in GPU buffers, and so a GPU even where that is slower. */
  needsBuffers: boolean;
}

const FEATURES: GPUFeatureName[] = ["timestamp-query"];
const LIMITS = [
  "maxBufferSize",
  "maxStorageBufferBindingSize",
  "maxStorageBuffersPerShaderStage",
] as const;

const opened = new WeakMap<GPUDevice, Gpu>();
/** An adapter gives only one device. */
const ofAdapters = new WeakMap<GPUAdapter, Promise<Gpu>>();
/** The devices that we have picked ourselves, by the options for their adapters. */
const picked = new Map<string, Promise<Gpu>>();

function isSoftware(info: GPUAdapterInfo | undefined): boolean {
  const names = `${info?.vendor} ${info?.architecture} ${info?.device} ${info?.description}`;
  return (
    Boolean(info?.isFallbackAdapter) ||
    /swiftshader|llvmpipe|lavapipe|software|basic render/i.test(names)
  );
}

function gpuOf(device: GPUDevice, adapter: GPUAdapter | undefined, errorClass: ErrorClass): Gpu {
  let gpu = opened.get(device);
  if (gpu) return gpu;
  const failures = new Failures(device, errorClass);
  const { maxBufferSize, maxStorageBufferBindingSize, maxStorageBuffersPerShaderStage } =
    device.limits;
  const most = Math.min(maxBufferSize, maxStorageBufferBindingSize, 2 ** 31 - 1);
  const bufferBytes = most - (most % 16);
  const hasPackedDot = globalThis.navigator?.gpu?.wgslLanguageFeatures?.has(
    "packed_4x8_integer_dot_product",
  );
  const limits = [bufferBytes, maxStorageBuffersPerShaderStage, hasPackedDot ? 1 : 0];
  gpu = {
    device,
    adapter,
    failures,
    programs: new Programs(device, failures),
    bufferBytes,
    limits,
  };
  opened.set(device, gpu);
  return gpu;
}

async function deviceOf(adapter: GPUAdapter, errorClass: ErrorClass): Promise<Gpu> {
  const requiredFeatures = FEATURES.filter((feature) => adapter.features.has(feature));
  const requiredLimits = Object.fromEntries(LIMITS.map((name) => [name, adapter.limits[name]]));
  try {
    return gpuOf(
      await adapter.requestDevice({ requiredFeatures, requiredLimits }),
      adapter,
      errorClass,
    );
  } catch (cause) {
    const message = `the WebGPU adapter gives no device: ${(cause as Error)?.message}`;
    throw new errorClass("GPU_FAILED", message, { cause });
  }
}

async function findAdapter(options: GPURequestAdapterOptions, errorClass: ErrorClass) {
  const api = globalThis.navigator?.gpu;
  const adapter = await api?.requestAdapter(options);
  if (adapter) return adapter;
  const cause = api
    ? "navigator.gpu gives no adapter; the GPU or its driver may be blocked"
    : "there is no navigator.gpu. A page needs HTTPS or localhost, and a browser with WebGPU; " +
      'in Node, set navigator.gpu or env.webgpu.adapter from the package "webgpu"';
  const advice = 'Add "wasm" to executionProviders to fall back to the CPU';
  throw new errorClass("UNSUPPORTED", `WebGPU is not available: ${cause}. ${advice}`);
}

/** What `known` holds for the key, unless that has failed or is lost. */
async function remembered<Key>(
  known: { get(key: Key): Promise<Gpu> | undefined; set(key: Key, gpu: Promise<Gpu>): unknown },
  key: Key,
  open: () => Promise<Gpu>,
): Promise<Gpu> {
  const earlier = known.get(key);
  const gpu = earlier && (await earlier.catch(() => undefined));
  if (gpu && !gpu.failures.lost) return gpu;
  if (known.get(key) === earlier) known.set(key, open());
  return known.get(key) as Promise<Gpu>;
}

export async function openGpu(choice: Choice, errorClass: ErrorClass): Promise<Gpu> {
  const { adapter, device, powerPreference, forceFallbackAdapter } = choice;
  const options = { powerPreference, forceFallbackAdapter };
  // A device that was destroyed just now tells so in a later task.
  const ours = device && opened.get(device);
  if (ours) await ours.failures.watch(() => {})[1].catch(() => {});
  // One that we opened ourselves, and published in env.webgpu, is replaced once it is lost.
  const isSpent = ours?.adapter && ours.failures.lost;
  let gpu: Gpu;
  if (device && !isSpent) {
    gpu = gpuOf(device, undefined, errorClass);
  } else if (adapter && adapter !== ours?.adapter) {
    gpu = await remembered(ofAdapters, adapter, () => deviceOf(adapter, errorClass));
  } else {
    const open = async () => deviceOf(await findAdapter(options, errorClass), errorClass);
    gpu = await remembered(picked, JSON.stringify(options), open);
  }
  if (gpu.failures.lost) {
    throw new errorClass("DEVICE_LOST", "the given GPU device is lost; give another");
  }
  return gpu;
}

/** Throws unless there is an adapter, and for a session that may take the CPU, a faster one. */
export async function requireAdapter(choice: Choice, errorClass: ErrorClass): Promise<void> {
  const { adapter, device, powerPreference, forceFallbackAdapter } = choice;
  const info = device
    ? (device.adapterInfo ?? opened.get(device)?.adapter?.info)
    : (adapter ?? (await findAdapter({ powerPreference, forceFallbackAdapter }, errorClass))).info;
  if (choice.mayFallBack && !choice.needsBuffers && isSoftware(info)) {
    throw new errorClass("UNSUPPORTED", "the only WebGPU adapter is a software one");
  }
}
