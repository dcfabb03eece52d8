import * as own from "../index.js";

/** Of an entry point's ES module and CommonJS forms, whichever is loaded first serves both. */
export function sharedApi(entry: string): typeof own {
  const registry = globalThis as unknown as Record<symbol, typeof own>;
  const key = Symbol.for(`${entry}@${own.env.versions.onnxlet}`);
  registry[key] ??= own;
  return registry[key];
}
