// Modules that the build makes. tools/package/scripts.js gives them these names.

declare module "onnxlet:shaders" {
  /** The files of src/gpu/shaders, by their names without the extension. */
  const shaders: Record<string, string>;
  export default shaders;
}

declare module "onnxlet:embedded" {
  /** onnxlet-simd.wasm in Base64, without padding. */
  const base64: string;
  export default base64;
}
