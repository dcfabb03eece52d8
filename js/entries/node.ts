// Node, Bun and Deno. This is built as an ES module and as CommonJS.
import { host } from "../host.js";
import { nodeHost } from "../hosts/node.js";
import { locate } from "../hosts/wasm-files.js";
import * as own from "../index.js";

Object.assign(host, nodeHost, { locate });

// Whichever of the two is loaded first serves both.
const registry = globalThis as unknown as Record<symbol, typeof own>;
const key = Symbol.for(`onnxlet@${own.env.versions.onnxlet}`);
registry[key] ??= own;

export const { InferenceSession, OnnxletError, Tensor, env, inspect } = registry[key];
export default registry[key];
