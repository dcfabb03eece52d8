// Before version 8, Vite's dev server bundles dependencies into its cache, and leaves their other
// files behind. The package may be installed under any name and at any depth, as by `overrides`.

/** The node_modules that holds the cache, which frameworks move about in it, and the file. */
const IN_CACHE = /^(.*\/node_modules\/)\.(?:vite|cache)\/(?:.*\/)?deps\/(onnxlet-[^/]*)$/;
/** The comment that stands before each module in such a bundle, for a script of a dist folder. */
const MODULE_COMMENT = /^\/\/ .*?node_modules\/(.*\/dist\/)index\.js$/gm;

let folder: string | undefined;

/** This package's dist folder within node_modules, by the last comment before its own code. */
async function readFolder(): Promise<string> {
  const bundle = await (await fetch(import.meta.url)).text();
  const before = bundle.slice(0, bundle.indexOf("onnxlet-simd.wasm"));
  return [...before.matchAll(MODULE_COMMENT)].at(-1)?.[1] ?? "onnxlet/dist/";
}

/** Where a file of the package is, given the address that it would have beside this script. */
export async function outsideViteCache(address: string): Promise<string> {
  const [, modules, file] = IN_CACHE.exec(address) ?? [];
  if (!file) return address;
  folder ??= await readFolder();
  return modules + folder + file;
}
