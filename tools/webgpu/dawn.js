// Gives this process `navigator.gpu`. It must have been started with the variables of setup.js.
import { createRequire } from "node:module";

/** @param {string[]} [flags] Dawn's, such as "backend=null". */
export async function installDawn(flags = []) {
  const { create, globals } = await import(createRequire(import.meta.url).resolve("webgpu"));
  const gpu = create(flags);
  Object.assign(globalThis, globals);
  if (!globalThis.navigator) Object.assign(globalThis, { navigator: {} });
  Object.defineProperty(navigator, "gpu", { value: gpu, configurable: true });
  return gpu;
}
