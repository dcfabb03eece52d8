import type { Build } from "../host.js";

/** Each address is spelled out, since that is how bundlers find the files. */
export function locate(build: Build): URL {
  return build === "simd"
    ? new URL("./onnxlet-simd.wasm", import.meta.url)
    : new URL("./onnxlet-relaxed.wasm", import.meta.url);
}
