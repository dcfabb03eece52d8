// Pages and their workers. This is built as an ES module, and as a script that sets globals.
import { type Build, host } from "../hosts/host.js";
import { outsideViteCache } from "../hosts/vite.js";
import { locate as besideScript } from "../hosts/wasm-files.js";
import { importAsIs, startWorker, webHost } from "../hosts/web.js";
import * as api from "../index.js";

const locate = (build: Build) => outsideViteCache(besideScript(build));

// Bundlers find a worker's file by the first spelling.
const startProxy = () =>
  startWorker(
    () => new Worker(new URL("./onnxlet-proxy.js", import.meta.url), { type: "module" }),
    async () => `import ${JSON.stringify(new URL("onnxlet-proxy.js", await locate("simd")))}`,
  );

const gpuScript = () => outsideViteCache(new URL("./onnxlet-webgpu.js", import.meta.url).href);
const importGpu = async () => importAsIs(await gpuScript());

Object.assign(host, webHost, { locate, startProxy, gpuScript, importGpu });

export * from "../index.js";
export default api;
