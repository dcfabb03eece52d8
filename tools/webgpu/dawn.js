// Gives this process `navigator.gpu`. It must have been started with the variables of setup.js.
import { createRequire } from "node:module";

/** Dawn crashes once an instance that has devices is garbage-collected. */
const instances = [];

/** @param {string[]} [flags] Dawn's, such as "backend=null". */
export async function createDawn(flags = []) {
  const { create, globals } = await import(createRequire(import.meta.url).resolve("webgpu"));
  const gpu = create(flags);
  instances.push(gpu);
  Object.assign(globalThis, globals);
  return gpu;
}

/** @param {string[]} [flags] */
export async function installDawn(flags) {
  const gpu = await createDawn(flags);
  if (!globalThis.navigator) Object.assign(globalThis, { navigator: {} });
  Object.defineProperty(navigator, "gpu", { value: gpu, configurable: true });
  return gpu;
}

/** Dawn polls its device through setImmediate, which takes a whole core from a software driver. */
export function pollGently() {
  const nap = new Int32Array(new SharedArrayBuffer(4));
  const { setImmediate } = globalThis;
  /** @param {(...args: unknown[]) => void} callback @param {unknown[]} args */
  const napping = (callback, ...args) => {
    Atomics.wait(nap, 0, 0, 0.1);
    return setImmediate(callback, ...args);
  };
  Object.assign(globalThis, { setImmediate: napping });
}
