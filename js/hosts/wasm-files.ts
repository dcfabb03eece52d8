import type { Build } from "./host.js";

// Each address is spelled out, since that is how bundlers find the files.
const ADDRESSES: Record<Build, () => URL> = {
  simd: () => new URL("./onnxlet-simd.wasm", import.meta.url),
  relaxed: () => new URL("./onnxlet-relaxed.wasm", import.meta.url),
  "simd-threads": () => new URL("./onnxlet-simd-threads.wasm", import.meta.url),
  "relaxed-threads": () => new URL("./onnxlet-relaxed-threads.wasm", import.meta.url),
  webgpu: () => new URL("./onnxlet-webgpu.wasm", import.meta.url),
};

/** Under Next.js the address is a path with no origin, which `new URL` refuses. */
export function locate(build: Build): string {
  return ADDRESSES[build]().href;
}
