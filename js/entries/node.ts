// Node, Bun and Deno.
import { type Build, host } from "../hosts/host.js";
import { nodeHost } from "../hosts/node.js";
import { locate } from "../hosts/wasm-files.js";
import { sharedApi } from "./shared.js";

/** Next.js's webpack gives a server the path that a page would fetch, so take the installed file. */
function locateOnDisk(build: Build): string {
  const address = locate(build);
  if (!address.startsWith("/")) return address;
  return String(import.meta.url).replace(/[^/]*$/, `onnxlet-${build}.wasm`);
}

Object.assign(host, nodeHost, { locate: locateOnDisk, importGpu: () => import("../gpu/index.js") });

const api = sharedApi("onnxlet");
export const { InferenceSession, OnnxletError, Tensor, env, inspect, clearCache } = api;
export const { LoraAdapter, registerBackend, TRACE } = api;
export const { TRACE_EVENT_BEGIN, TRACE_EVENT_END, TRACE_FUNC_BEGIN, TRACE_FUNC_END } = api;
export default api;
