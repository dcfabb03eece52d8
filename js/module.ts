// Picks one of the wasm builds, and compiles it once.
import { env } from "./env.js";
import { messageOf, OnnxletError } from "./error.js";
import { type Build, host } from "./host.js";

/** Whether the engine takes a function (v128) -> v128 that applies this swizzle to its argument. */
function hasSwizzle(...opcode: number[]): boolean {
  const body = [0, 0x20, 0, 0x20, 0, 0xfd, ...opcode, 0x0b];
  const head = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0, 1, 6, 1, 0x60, 1, 0x7b, 1, 0x7b, 3, 2, 1, 0];
  return WebAssembly.validate(Uint8Array.of(...head, 10, body.length + 2, 1, body.length, ...body));
}

let hasRelaxedSimd: boolean | undefined;

function chooseBuild(): Build {
  if (typeof WebAssembly !== "object" || (hasRelaxedSimd === undefined && !hasSwizzle(0x0e))) {
    throw new OnnxletError(
      "UNSUPPORTED",
      "this engine has no WebAssembly SIMD; use Chrome 95, Firefox 100, Safari 16.4, Node 20 or later",
    );
  }
  hasRelaxedSimd ??= hasSwizzle(0x80, 0x02);
  const { simd } = env.wasm;
  if (simd === "relaxed" && !hasRelaxedSimd) {
    throw new OnnxletError(
      "UNSUPPORTED",
      'env.wasm.simd is "relaxed", and this engine has no relaxed SIMD; leave it unset',
    );
  }
  return hasRelaxedSimd && simd !== "fixed" && simd !== false ? "relaxed" : "simd";
}

async function compileFrom(address: string | URL): Promise<WebAssembly.Module> {
  const path = host.files?.pathOf(address);
  if (host.files && path !== undefined) return WebAssembly.compile(await host.files.read(path));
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
  const message = `cannot start ${address ?? "onnxlet's wasm"}: ${reason}. ${advice}`;
  return new OnnxletError("LOAD_FAILED", message, { cause });
}

function addressOf(build: Build): string | URL | undefined {
  const { url } = env.wasm;
  if (!url) return host.locate?.(build);
  return String(url).endsWith("/") ? `${url}onnxlet-${build}.wasm` : url;
}

const modules = new Map<string, Promise<WebAssembly.Module>>();

/** The module that `env.wasm` asks for. A failure is not remembered, so it can be tried again. */
export async function compiledModule(): Promise<WebAssembly.Module> {
  if (env.wasm.module) return env.wasm.module;
  const address = addressOf(chooseBuild());
  const key = String(address);
  try {
    const module = modules.get(key) ?? (address ? compileFrom(address) : host.only?.compile());
    if (!module) throw new Error("this entry point needs env.wasm.module or env.wasm.url");
    modules.set(key, module);
    return await module;
  } catch (cause) {
    modules.delete(key);
    throw startError(cause, address);
  }
}
