// Reads `executionProviders`, and looks for the GPU that they ask for.

import type { SessionOptions } from "../api/session-types.js";
import { env, warnOnce } from "../core/env.js";
import { invalidInput, listed, loadFailed, messageOf, OnnxletError, shown } from "../core/error.js";
import type { Choice, Request } from "../gpu/adapters.js";
import { host } from "../hosts/host.js";

/** These have no back end of their own. */
const ON_THE_CPU = ["webgl", "webnn"];

export function outputsOnGpu({ preferredOutputLocation: asked }: SessionOptions) {
  return (name: string) => (typeof asked === "object" ? asked?.[name] : asked) === "gpu-buffer";
}

function asksForGpuBuffers({ preferredOutputLocation: asked }: SessionOptions): boolean {
  return (typeof asked === "object" && asked ? Object.values(asked) : [asked]).includes(
    "gpu-buffer",
  );
}

/** Undefined if the session is for the CPU. The first provider that onnxlet has decides. */
export function gpuRequest(options: SessionOptions): Request | undefined {
  const given = options.executionProviders || [];
  const names = Array.from(given, (each) => {
    const name = typeof each === "object" ? each?.name : each;
    if (typeof name === "string") return name === "cpu" ? "wasm" : name;
    throw invalidInput(`executionProviders has ${shown(each)} where a name or { name } belongs`);
  });
  const first = names.findIndex((name) => name === "wasm" || name === "webgpu");
  const hasStandIn = names.some((name) => ON_THE_CPU.includes(name));
  if (first < 0 && names.length > 0) {
    const cause = `executionProviders has only ${listed(names)}`;
    if (!hasStandIn) {
      const advice = 'add "wasm" or "webgpu" to the list, or leave the option out';
      throw new OnnxletError("UNSUPPORTED", `${cause}; ${advice}`);
    }
    warnOnce(`${cause}, and onnxlet runs on the CPU in its place`);
  }
  if (names[first] !== "webgpu") return undefined;
  return {
    device: (given[first] as Partial<Request>).device,
    mayFallBack: hasStandIn || names.includes("wasm"),
    needsBuffers: asksForGpuBuffers(options),
  };
}

/** Throws if there is no GPU to be had. It opens no device. */
export async function findGpu(request: Request): Promise<Choice> {
  if (!host.importGpu) {
    throw new OnnxletError("UNSUPPORTED", 'this entry point has no WebGPU; import "onnxlet"');
  }
  const flags = { ...env.webgpu };
  const script = await host.importGpu().catch((cause) => {
    throw loadFailed(`cannot load onnxlet-webgpu.js: ${messageOf(cause)}`, cause);
  });
  return script.choose(request, flags, OnnxletError);
}
