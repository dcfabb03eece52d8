// Pages and their workers. This is built as an ES module, and as a script that sets globals.
import { host } from "../host.js";
import { locate } from "../hosts/wasm-files.js";
import { startWorker, webHost } from "../hosts/web.js";
import * as api from "../index.js";

// Bundlers find a worker's file by the first spelling.
const startProxy = () =>
  startWorker(
    () => new Worker(new URL("./onnxlet-proxy.js", import.meta.url), { type: "module" }),
    () => `import ${JSON.stringify(new URL("onnxlet-proxy.js", locate("simd")))}`,
  );

Object.assign(host, webHost, { locate, startProxy });

export * from "../index.js";
export default api;
