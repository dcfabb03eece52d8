// Node, Bun and Deno.
import { host } from "../host.js";
import { nodeHost } from "../hosts/node.js";
import { locate } from "../hosts/wasm-files.js";
import { sharedApi } from "./shared.js";

Object.assign(host, nodeHost, { locate });

const api = sharedApi("onnxlet");
export const { InferenceSession, OnnxletError, Tensor, env, inspect } = api;
export default api;
