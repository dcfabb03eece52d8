// The library under test. ONNXLET_SIMD picks its build, "fixed" or "relaxed". ONNXLET_PEER names
// another module with the same API, such as onnxruntime-web's, to run in its place.
// ONNXLET_PROVIDER=webgpu has every session ask for WebGPU.
const { ONNXLET_PEER, ONNXLET_PROVIDER, ONNXLET_SIMD } = process.env;

export const library = await import(ONNXLET_PEER ?? "onnxlet");
export const isOnGpu = ONNXLET_PROVIDER === "webgpu";

if (ONNXLET_SIMD) library.env.wasm.simd = ONNXLET_SIMD;
if (isOnGpu) await (await import("./webgpu.js")).useWebGpu(library);
