// Decides, from `env.webgpu` and a session's options, which adapter or device the session is to use.

import type { Env } from "../core/env.js";
import type { OnnxletError } from "../core/error.js";
import { gpuOfAdapter, isOurs } from "./device.js";
import type { ErrorClass } from "./failures.js";

/** What a session's options say. */
export interface Request {
  device?: GPUDevice;
  /** Whether the CPU may take the model. */
  mayFallBack: boolean;
  /** Whether the caller wants outputs in GPU buffers, and so a GPU even where that is slower. */
  needsBuffers: boolean;
}

/** `adapter` and `device` are only ever a caller's own. Without them it can be sent to a worker. */
export interface Choice {
  adapter?: GPUAdapter;
  device?: GPUDevice;
  options: GPURequestAdapterOptions;
  /** Whether the runtime is to leave to the CPU what the GPU would not speed up. */
  onlyWhereItPays: boolean;
  /** Neither a device nor its buffers can be sent to a worker. */
  needsThisThread: boolean;
}

/** The adapters that we have asked for ourselves, by their options. */
const picked = new Map<string, Promise<GPUAdapter>>();
const everPicked = new WeakSet<GPUAdapter>();

function isSoftware(info: GPUAdapterInfo | undefined): boolean {
  const names = `${info?.vendor} ${info?.architecture} ${info?.device} ${info?.description}`;
  return (
    Boolean(info?.isFallbackAdapter) ||
    /swiftshader|llvmpipe|lavapipe|software|basic render/i.test(names)
  );
}

async function pick(options: GPURequestAdapterOptions, errorClass: ErrorClass) {
  const api = globalThis.navigator?.gpu;
  let cause = api
    ? "navigator.gpu gives no adapter; the GPU or its driver may be blocked"
    : "there is no navigator.gpu. A page needs HTTPS or localhost, and a browser with WebGPU; " +
      'in Node, set navigator.gpu or env.webgpu.adapter from the package "webgpu"';
  try {
    const adapter = await api?.requestAdapter(options);
    if (adapter) {
      everPicked.add(adapter);
      return adapter;
    }
  } catch (error) {
    cause = `navigator.gpu gives no adapter (${(error as Error)?.message})`;
  }
  throw new errorClass("UNSUPPORTED", `WebGPU is not available: ${cause}`);
}

/** An adapter gives only one device. This is undefined if it has failed to give that. */
const hasLostDevice = (adapter: GPUAdapter) =>
  (gpuOfAdapter(adapter) ?? Promise.resolve(null)).then(
    (gpu) => gpu?.failures.isLost() ?? false,
    () => undefined,
  );

/** The caller's adapter until its device is lost, and else one that all sessions share. */
export async function adapterFor(choice: Choice, errorClass: ErrorClass): Promise<GPUAdapter> {
  if (choice.adapter) {
    if (!(await hasLostDevice(choice.adapter))) return choice.adapter;
    if (!globalThis.navigator?.gpu) {
      const cause = "the device of env.webgpu.adapter is lost, and an adapter gives only one";
      throw new errorClass("DEVICE_LOST", `${cause}; set a new adapter`);
    }
  }
  const key = JSON.stringify(choice.options);
  const earlier = picked.get(key);
  const isUsable = (await earlier?.then(hasLostDevice, () => undefined)) === false;
  // Another session may have replaced it in the meantime.
  if (!isUsable && picked.get(key) === earlier) picked.set(key, pick(choice.options, errorClass));
  return picked.get(key) as Promise<GPUAdapter>;
}

function checked<T>(value: T | undefined, method: keyof T, name: string, errorClass: ErrorClass) {
  if (!value || typeof value[method] === "function") return value || undefined;
  throw new errorClass("INVALID_INPUT", `${name} is not one of WebGPU's`);
}

/** Throws unless there is an adapter, and for a session that may take the CPU, a faster one. */
export async function choose(
  request: Request,
  { adapter, device, powerPreference, forceFallbackAdapter }: Env.WebGpuFlags,
  errorClass: ErrorClass,
): Promise<Choice> {
  // What we have put in `env.webgpu` ourselves is no wish of the caller's.
  const flagged = await device;
  const givenDevice = request.device ?? (isOurs(flagged) ? undefined : flagged);
  const givenAdapter = everPicked.has(adapter) ? undefined : adapter;
  const choice: Choice = {
    device: checked<GPUDevice>(givenDevice, "createBuffer", "the given device", errorClass),
    adapter: checked<GPUAdapter>(givenAdapter, "requestDevice", "env.webgpu.adapter", errorClass),
    options: { powerPreference, forceFallbackAdapter },
    onlyWhereItPays: request.mayFallBack && !request.needsBuffers,
    needsThisThread: Boolean(givenDevice || givenAdapter || request.needsBuffers),
  };
  const advise = (error: OnnxletError) => {
    if (request.mayFallBack) throw error;
    const advice = 'Add "wasm" to executionProviders to fall back to the CPU';
    throw new errorClass(error.code, `${error.message}. ${advice}`);
  };
  const info = choice.device
    ? choice.device.adapterInfo
    : (await adapterFor(choice, errorClass).catch(advise)).info;
  if (choice.onlyWhereItPays && isSoftware(info)) {
    throw new errorClass("UNSUPPORTED", "the only WebGPU adapter is a software one");
  }
  return choice;
}
