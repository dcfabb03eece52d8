// Instantiates the wasm, and gives it what it imports from Emscripten's script: a clock, more
// memory, and Embind's registry. That script would add 3 KB to each of ours, for ways to fetch a
// module and to convert types, whereas the functions of wasm/bindings.cpp take only numbers.
import { utf8 } from "../core/text.js";

/** Takes the bridge's address, and returns that of a reply. */
type Call = (bridge: number) => number;
type Drop = (bridge: number, object: number) => void;

export interface Calls {
  seatThreads: Call;
  startLoad: Call;
  advanceLoad: Call;
  finishLoad: Call;
  inspect: Call;
  runToEnd: Call;
  startJob: Call;
  advanceJob: Call;
  copyValue: Call;
  takeCommands: Call;
  shaderTable: Call;
  operatorTable: Call;
}

export interface Drops {
  dropLoader: Drop;
  dropSession: Drop;
  dropJob: Drop;
  dropValue: Drop;
}

export interface Glue extends Calls, Drops {
  openBridge(threads: number, mayBlock: number): number;
  resizeInbox(bridge: number, bytes: number): number;
  stage(bridge: number, session: number, bytes: number): number;
  bytesInUse(): number;
}

interface Exports {
  __wasm_call_ctors(): void;
  __indirect_function_table: WebAssembly.Table;
}

type Numeric = (...numbers: number[]) => unknown;

const PAGE_BYTES = 65536;
/** Growing is slow, so it takes a fifth more than it has, up to this many pages. */
const MOST_SPARE_PAGES = 1536;

function grow(memory: WebAssembly.Memory, bytes: number): boolean {
  const pages = memory.buffer.byteLength / PAGE_BYTES;
  const needed = Math.ceil(bytes / PAGE_BYTES) - pages;
  const ample = Math.max(needed, Math.min(Math.ceil(pages / 5), needed + MOST_SPARE_PAGES));
  return [ample, needed].some((added) => {
    try {
      // The last page stays out of use, so that the end of every block has an address.
      return pages + added < 2 ** 32 / PAGE_BYTES && memory.grow(added);
    } catch {
      return false;
    }
  });
}

/** Addresses arrive and return as signed numbers, hence each `>>> 0`. */
export async function createGlue(module: WebAssembly.Module, memory: WebAssembly.Memory) {
  const glue: Record<string, Numeric> = {};
  let times = new BigInt64Array(0);
  const known: Record<string, Numeric | WebAssembly.Memory> = {
    memory,
    emscripten_resize_heap: (bytes) => grow(memory, bytes >>> 0),
    clock_time_get(_clock, _precision, address) {
      const index = address >>> 3;
      if (index >= times.length) times = new BigInt64Array(memory.buffer);
      times[index] = BigInt(Math.round(performance.now() * 1e6));
    },
    _embind_register_function(name, _count, _types, _signature, invoker, target) {
      const bytes = new Uint8Array(memory.buffer, name);
      const invoke = exports.__indirect_function_table.get(invoker);
      glue[utf8(bytes.subarray(0, bytes.indexOf(0)))] = (a, b, c) => invoke(target, a, b, c) >>> 0;
    },
  };
  const imports: WebAssembly.Imports = {};
  for (const { module: group, name } of WebAssembly.Module.imports(module)) {
    imports[group] ??= {};
    // The rest register types, or serve the C library as it aborts.
    imports[group][name] =
      known[name] ??
      (() => {
        if (!name.startsWith("_embind_")) throw new WebAssembly.RuntimeError(`aborted in ${name}`);
      });
  }
  const exports = (await WebAssembly.instantiate(module, imports)).exports as unknown as Exports;
  exports.__wasm_call_ctors();
  return glue as unknown as Glue;
}
