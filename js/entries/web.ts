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

/**
 * Gives a script that few pages need, and its address. A classic worker cannot tell where its scripts
 * are, so the wasm files' folder is tried too.
 */
async function importPart(address: string, name: string): Promise<[never, string]> {
  try {
    return [await importAsIs(address), address];
  } catch (error) {
    if (!env.wasm.url) throw error;
    const other = new URL(name, new URL(env.wasm.url, location.href)).href;
    return [await importAsIs(other), other];
  }
}

// Each address is spelled out, since that is how bundlers find the files.
async function importGpu() {
  const beside = new URL("./onnxlet-webgpu.js", import.meta.url).href;
  const first = host.gpuScript ?? (await outsideViteCache(beside));
  const [script, address] = await importPart(first, "onnxlet-webgpu.js");
  host.gpuScript = address;
  return script;
}

async function importOrt() {
  const beside = new URL("./onnxlet-ort.js", import.meta.url).href;
  return (await importPart(await outsideViteCache(beside), "onnxlet-ort.js"))[0];
}

Object.assign(host, webHost, { locate, startProxy, importGpu, importOrt });

export * from "../index.js";
export default api;
