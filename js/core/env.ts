import { oneOf, quoted, shown } from "./error.js";

export declare namespace Env {
  type WasmPathPrefix = string;
  interface WasmFilePaths {
    wasm?: URL | string;
    mjs?: URL | string;
  }
  type WasmPrefixOrFilePaths = WasmPathPrefix | WasmFilePaths;

  /** Each is read when a session is created, and holds for that session. */
  interface WebAssemblyFlags {
    /** By default, and for 0, half the cores up to 4 where memory can be shared, and else 1. */
    numThreads?: number;
    /** "fixed" is SIMD128. By default, relaxed SIMD is used where the engine has it. */
    simd?: boolean | "fixed" | "relaxed";
    /** Runs sessions in a worker, so that a page stays responsive. */
    proxy?: boolean;
    /** One of the package's wasm files, compiled. */
    module?: WebAssembly.Module;
    /** The address of one of the package's wasm files, or of their folder if it ends in "/". */
    url?: string | URL;
    /** Ignored, since libraries point it at onnxruntime's own files. See `url`. */
    wasmPaths?: WasmPrefixOrFilePaths;
    /** Ignored, like `wasmPaths`. See `module`. */
    wasmBinary?: ArrayBufferLike | Uint8Array;
    /** Ignored. */
    initTimeout?: number;
    /** Ignored. */
    trace?: boolean;
  }

  /** Ignored: there is no WebGL back end. */
  // biome-ignore lint/suspicious/noExplicitAny: code for onnxruntime reads and writes these freely.
  type WebGLFlags = Record<string, any>;

  /**
   * Each is read when a session is created. `adapter` is a GPUAdapter to use, and `device` a
   * GPUDevice. Unless the caller gave a device, both are set once one is open.
   */
  interface WebGpuFlags extends WebGLFlags {
    powerPreference?: "low-power" | "high-performance";
    forceFallbackAdapter?: boolean;
  }
}

export interface Env {
  /** "error" and "fatal" silence warnings. */
  logLevel?: "verbose" | "info" | "warning" | "error" | "fatal";
  debug?: boolean;
  trace?: boolean;
  readonly versions: {
    readonly common: string;
    readonly onnxlet: string;
    readonly web?: string;
    readonly node?: string;
    readonly "react-native"?: string;
  };
  readonly wasm: Env.WebAssemblyFlags;
  readonly webgl: Env.WebGLFlags;
  readonly webgpu: Env.WebGpuFlags;
  [name: string]: unknown;
}

declare const VERSION: string;

const LOG_LEVELS = ["verbose", "info", "warning", "error", "fatal"];
let logLevel: Env["logLevel"] = "warning";

export const env: Env = {
  get logLevel() {
    return logLevel;
  },
  set logLevel(level) {
    if (level !== undefined) logLevel = oneOf(LOG_LEVELS, level, "env.logLevel");
  },
  // With `web` set, transformers.js would fetch onnxruntime's wasm files from a CDN.
  versions: { common: VERSION, onnxlet: VERSION },
  wasm: {},
  webgl: {},
  webgpu: { profiling: {} },
};

const warned = new Set<string>();

export function warnOnce(message: string): void {
  if (warned.has(message) || logLevel === "error" || logLevel === "fatal") return;
  warned.add(message);
  console.warn(`onnxlet: ${message}`);
}

/** A misspelt setting does nothing. It is no error, since onnxruntime lets it pass. */
export function warnOfUnknown(settings: object, known: object, place: string): void {
  for (const name of Object.keys(settings)) {
    if (name in known || settings[name as keyof object] === undefined) continue;
    warnOnce(`ignoring ${quoted(name)}, which is not among ${place}; is it misspelt?`);
  }
}

/** Whether a setting is on. It warns of a value such as "false", which does not mean what it says. */
export function isOn(value: unknown, name: string): boolean {
  if (value && value !== true) warnOnce(`${name} is ${shown(value)}, which is taken as true`);
  return Boolean(value);
}
