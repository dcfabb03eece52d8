// Pages and their workers. This is built as an ES module, and as a script that sets globals.
import { env } from "../core/env.js";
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

async function importFrom(address: string) {
  const script = await importAsIs(address);
  host.gpuScript = address;
  return script;
}

/** A classic worker cannot tell where its scripts are, so the wasm files' folder is tried too. */
async function importGpu() {
  const beside = new URL("./onnxlet-webgpu.js", import.meta.url).href;
  return importFrom(host.gpuScript ?? (await outsideViteCache(beside))).catch((error) => {
    if (!env.wasm.url) throw error;
    return importFrom(new URL("onnxlet-webgpu.js", new URL(env.wasm.url, location.href)).href);
  });
}

Object.assign(host, webHost, { locate, startProxy, importGpu });

export * from "../index.js";
export default api;
