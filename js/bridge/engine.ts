// Picks one of the wasm builds and a number of threads, and compiles each build once.
import { defaultThreads } from "../core/default-threads.js";
import { type Env, env, warnOfUnknown, warnOnce } from "../core/env.js";
import {
  checkObject,
  classOf,
  invalidInput,
  loadFailed,
  messageOf,
  OnnxletError,
  shown,
} from "../core/error.js";
import type { Driver } from "../gpu/driver.js";
import { type Build, host } from "../hosts/host.js";
import type { Wire } from "./wire.js";

/** What an instance is made from. Equal settings give the same object. */
export interface Engine {
  module: WebAssembly.Module;
  threads: number;
  /** For an engine that has a GPU. */
  openDriver?(wire: Wire): Driver;
}

const MAX_THREADS = 64;
const SETTINGS: Record<keyof Env.WebAssemblyFlags, 0> = {
  numThreads: 0,
  simd: 0,
  proxy: 0,
  module: 0,
  url: 0,
  wasmPaths: 0,
  wasmBinary: 0,
  initTimeout: 0,
  trace: 0,
};

/** Whether the engine takes a function (v128) -> v128 that applies this swizzle to its argument. */
function hasSwizzle(...opcode: number[]): boolean {
  const body = [0, 0x20, 0, 0x20, 0, 0xfd, ...opcode, 0x0b];
  const head = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0, 1, 6, 1, 0x60, 1, 0x7b, 1, 0x7b, 3, 2, 1, 0];
  return WebAssembly.validate(Uint8Array.of(...head, 10, body.length + 2, 1, body.length, ...body));
}

let hasRelaxedSimd: boolean | undefined;

function chooseSimd(): "simd" | "relaxed" {
  if (typeof WebAssembly !== "object" || (hasRelaxedSimd === undefined && !hasSwizzle(0x0e))) {
    throw new OnnxletError(
      "UNSUPPORTED",
      "this engine has no WebAssembly SIMD; use Chrome 95, Firefox 100, Safari 16.4, Node 20 or later",
    );
  }
  hasRelaxedSimd ??= hasSwizzle(0x80, 0x02);
  const simd = env.wasm.simd ?? true;
  if (![true, false, "fixed", "relaxed"].includes(simd)) {
    warnOnce(`ignoring env.wasm.simd, which is ${shown(simd)} and not "fixed" or "relaxed"`);
  }
  if (simd === "relaxed" && !hasRelaxedSimd) {
    throw new OnnxletError(
      "UNSUPPORTED",
      'env.wasm.simd is "relaxed", and this engine has no relaxed SIMD; leave it unset',
    );
  }
  return hasRelaxedSimd && simd !== "fixed" && simd !== false ? "relaxed" : "simd";
}

function askedThreads(): number | undefined {
  const given: unknown = env.wasm.numThreads ?? 0;
  const count = typeof given === "number" || typeof given === "string" ? Number(given) : Number.NaN;
  const threads = count >= 1 ? Math.min(Math.floor(count), MAX_THREADS) : undefined;
  if (count !== (threads ?? 0)) {
    warnOnce(
      `env.wasm.numThreads is ${shown(given)}, and no whole number from 0 to ${MAX_THREADS}; ` +
        `taking ${threads ?? "the default"}`,
    );
  }
  return threads;
}

function oneThread(reason: string): 1 {
  const asked = askedThreads() ?? 1;
  if (asked > 1)
    warnOnce(`running on one thread, though env.wasm.numThreads asks for more: ${reason}`);
  return 1;
}

async function chooseThreads(): Promise<number> {
  const asked = askedThreads();
  if (asked === 1) return 1;
  if (!host.threads) return oneThread("this entry point has no threads");
  const cores = await host.threads.cores();
  if (cores) return asked ?? defaultThreads(cores);
  return oneThread(
    "the page is not cross-origin isolated. Serve it with Cross-Origin-Opener-Policy: " +
      "same-origin and Cross-Origin-Embedder-Policy: require-corp",
  );
}

/** tools/package/wasm.js marks these builds. */
export function needsSharedMemory(module: WebAssembly.Module): boolean {
  return WebAssembly.Module.customSections(module, "threads").length > 0;
}

async function compileFrom(address: string | URL): Promise<WebAssembly.Module> {
  const path = host.files?.pathOf(address);
  if (host.files && path !== undefined) return WebAssembly.compile(host.files.read(path));
  const response = await fetch(address);
  const type = response.headers.get("content-type") ?? "";
  if (!response.ok) throw new Error(`the server answered HTTP ${response.status}`);
  if (type.startsWith("text/html")) throw new Error("the server answered with a page of HTML");
  // Engines stream only what is served as wasm.
  if (type === "application/wasm") return WebAssembly.compileStreaming(response);
  return WebAssembly.compile(await response.arrayBuffer());
}

/** Says what to change when the wasm file at `address` cannot be fetched, compiled or started. */
export function startError(cause: unknown, address?: string | URL): OnnxletError {
  const reason = messageOf(cause).replace(/.*found 3c (21|68).*/s, "it is a page of HTML");
  let advice =
    "Serve the .wasm files of onnxlet/dist and set env.wasm.url to their folder, " +
    'or import "onnxlet/inline", which holds its own';
  if (/Content.Security|CSP|unsafe-eval/i.test(reason)) {
    advice = "Add 'wasm-unsafe-eval' to script-src in the page's Content-Security-Policy";
  } else if (/disallowed by embedder/.test(reason)) {
    advice = 'Import "onnxlet/onnxlet-simd.wasm" as a module, and set env.wasm.module to it';
  }
  return loadFailed(`cannot start ${address ?? "onnxlet's wasm"}: ${reason}. ${advice}`, cause);
}

function addressOf(build: Build): string | URL | Promise<string> | undefined {
  const { url } = env.wasm;
  if (!url) return host.locate?.(build);
  return String(url).endsWith("/") ? `${url}onnxlet-${build}.wasm` : url;
}

async function compile(address: string | URL | undefined): Promise<WebAssembly.Module> {
  if (address) return compileFrom(address);
  if (host.embedded) return WebAssembly.compile(host.embedded());
  throw new Error("this entry point needs env.wasm.module or env.wasm.url");
}

const modules = new Map<string, Promise<WebAssembly.Module>>();

/** A failure is not remembered, so it can be tried again. */
async function compiled(build: Build): Promise<WebAssembly.Module> {
  let address: string | URL | undefined;
  try {
    address = await addressOf(build);
    const module = modules.get(String(address)) ?? compile(address);
    modules.set(String(address), module);
    return await module;
  } catch (cause) {
    modules.delete(String(address));
    throw startError(cause, address);
  }
}

const engines = new WeakMap<WebAssembly.Module, Engine[]>();

/** The module that the caller has given, if any. */
function checkSettings(): WebAssembly.Module | undefined {
  warnOfUnknown(checkObject(env.wasm, "env.wasm's settings"), SETTINGS, "env.wasm's settings");
  const { module: given, url } = env.wasm;
  if (url && !["String", "URL"].includes(classOf(url))) {
    throw invalidInput(`env.wasm.url is ${classOf(url)}; give it an address`);
  }
  if (given && classOf(given) !== "WebAssembly.Module") {
    throw invalidInput(
      `env.wasm.module is ${classOf(given)}; give it WebAssembly.compile's result`,
    );
  }
  return given;
}

/** What `env.wasm` asks for, as far as the host allows. */
export async function currentEngine(isForGpu = false): Promise<Engine> {
  const given = checkSettings();
  const simd = chooseSimd();
  // That build has SIMD128 and one thread, for the nodes that stay on the CPU.
  let threads = isForGpu ? 1 : await chooseThreads();
  const build = isForGpu ? "webgpu" : threads > 1 ? (`${simd}-threads` as const) : simd;
  const module = given || (await compiled(build));
  if (threads > 1 && !needsSharedMemory(module)) {
    threads = oneThread('the wasm file is not one of those that end in "-threads.wasm"');
  }
  const byThreads = engines.get(module) ?? [];
  engines.set(module, byThreads);
  byThreads[threads] ??= { module, threads };
  return byThreads[threads];
}
