// What differs between Node, pages and worklets. Each entry point installs its own.
import type { Source } from "./load/source.js";

/** The wasm files are named onnxlet-BUILD.wasm. */
export type Build = "simd" | "relaxed" | "simd-threads" | "relaxed-threads";

export interface Host {
  /** The one build that the entry point holds, if it cannot choose. */
  only?: { build: Build; compile(): Promise<WebAssembly.Module> };
  /** Where one of the package's wasm files is. */
  locate?(build: Build): string | URL;
  /** Absent where there is no file system. */
  files?: {
    open(path: string): Promise<Source>;
    read(path: string): Promise<BufferSource>;
    /** The path that an address stands for, or undefined if it is to be fetched. */
    pathOf(address: string | URL): string | undefined;
  };
  /** Lets timers and events run. */
  pause(): Promise<void>;
}

export const host: Host = {
  // A worklet has no timers, and nothing could abort there in the meantime.
  pause: () =>
    new Promise((resolve) => (typeof setTimeout === "function" ? setTimeout(resolve) : resolve())),
};
