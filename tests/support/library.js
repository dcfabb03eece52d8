// The library under test. ONNXLET_SIMD picks its build, "fixed" or "relaxed". ONNXLET_PEER names
// another module with the same API, such as onnxruntime-web's, to run in its place.
const { ONNXLET_PEER, ONNXLET_SIMD } = process.env;

export const library = await import(ONNXLET_PEER ?? "onnxlet");

if (ONNXLET_SIMD) library.env.wasm.simd = ONNXLET_SIMD;
