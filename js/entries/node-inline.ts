// Node, Bun and Deno, on one thread, with the wasm in a script.

import { embedded } from "../hosts/embedded.js";
import { host } from "../hosts/host.js";
import { nodeHost } from "../hosts/node.js";
import { sharedApi } from "./shared.js";

Object.assign(host, nodeHost, { embedded, threads: undefined });

const api = sharedApi("onnxlet/inline");
export const { InferenceSession, OnnxletError, Tensor, env, inspect, clearCache } = api;
export const { LoraAdapter, registerBackend, TRACE } = api;
export const { TRACE_EVENT_BEGIN, TRACE_EVENT_END, TRACE_FUNC_BEGIN, TRACE_FUNC_END } = api;
export default api;
