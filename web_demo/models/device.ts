// Where a model runs. This is the workers' side of page/device.ts.
import { env, type InferenceSession, OnnxletError } from "onnxlet";
import { adapterName } from "../../js/tensor-io/adapter-name.ts";

export const PROVIDERS = { automatic: ["webgpu", "wasm"], cpu: ["wasm"], gpu: ["webgpu"] };
export type Device = keyof typeof PROVIDERS;

/** A laptop may have two GPUs. */
export const POWER_PREFERENCE = "high-performance";
env.webgpu.powerPreference = POWER_PREFERENCE;

export function isLoss(error: unknown): boolean {
  return error instanceof OnnxletError && error.code === "DEVICE_LOST";
}

/** What follows "on" in a sentence. */
export function placeOf({ provider }: InferenceSession): string {
  return provider === "webgpu" ? `the GPU, ${adapterName(env.webgpu.adapter.info)}` : "the CPU";
}
