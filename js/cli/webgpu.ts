// Gives Node WebGPU, from the user's own copy of the package "webgpu".
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

interface Dawn {
  create(flags: string[]): unknown;
}

/** The current folder's project comes first, since this command may be installed globally. */
function findPackage(): string {
  for (const from of [join(process.cwd(), "index.js"), import.meta.url]) {
    try {
      return createRequire(from).resolve("webgpu");
    } catch {
      // The next place may have it.
    }
  }
  throw new Error('--provider webgpu needs the package "webgpu"; run npm install webgpu');
}

/** Deno has WebGPU of its own. */
export async function installWebGpu(): Promise<void> {
  const host = globalThis as { navigator?: { gpu?: unknown } };
  if (host.navigator?.gpu) return;
  const file = findPackage();
  const dawn: Dawn = await import(pathToFileURL(file).href).catch((error) => {
    throw new Error(`the package "webgpu" does not load: ${error.message.split("\n")[0]}`);
  });
  host.navigator ??= {};
  host.navigator.gpu = dawn.create([]);
}
