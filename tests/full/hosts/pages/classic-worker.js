// A script that importScripts loads cannot learn its own address, so it is told its folder.
importScripts("node_modules/onnxlet/dist/onnxlet.min.js");
ort.env.wasm.url = "node_modules/onnxlet/dist/";

self.onmessage = async (event) => {
  const [{ answer }, { runSilero }] = await Promise.all([
    import("./answer.js"),
    import("./silero.mjs"),
  ]);
  answer((settings) => runSilero(ort, "/public/silero.onnx", settings))(event);
};
