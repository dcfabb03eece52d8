// An instance of the wasm module, which sessions share and the last of them lets go.
import createGlue, { type Glue } from "onnxlet:glue";
import { compiledModule, startError } from "./module.js";
import { Wire } from "./wire.js";

/** As INITIAL_MEMORY and MAXIMUM_MEMORY in wasm/CMakeLists.txt, in pages of 64 KB. */
const PAGES = { initial: 64, maximum: 65536 };

export class Runtime {
  readonly wire: Wire;

  constructor(wire: Wire) {
    this.wire = wire;
  }
}

async function instantiate(module: WebAssembly.Module): Promise<Runtime> {
  try {
    const wasmMemory = new WebAssembly.Memory(PAGES);
    const glue = await new Promise<Glue>((resolve, reject) => {
      createGlue({
        wasmMemory,
        instantiateWasm: (imports, receive) =>
          WebAssembly.instantiate(module, imports).then(receive).catch(reject),
      }).then(resolve, reject);
    });
    return new Runtime(new Wire(glue, wasmMemory, 1));
  } catch (cause) {
    throw startError(cause);
  }
}

// Only its users hold an instance, so the collector frees its memory after the last of them.
// Until then a new session takes it up again.
const instances = new WeakMap<WebAssembly.Module, WeakRef<Runtime> | Promise<Runtime>>();

export async function currentRuntime(): Promise<Runtime> {
  const module = await compiledModule();
  const known = instances.get(module);
  const runtime = known instanceof WeakRef ? known.deref() : known;
  if (runtime) return runtime;
  const starting = instantiate(module);
  instances.set(module, starting);
  try {
    instances.set(module, new WeakRef(await starting));
  } catch {
    instances.delete(module);
  }
  return starting;
}
