// It is not in the library's folder, so the library must be told where its files are.
importScripts("/onnxlet.min.js", "/run-model.js");
ort.env.wasm.url = "/";

self.onmessage = async ({ data }) => postMessage(await runModel(ort, data).catch(String));
