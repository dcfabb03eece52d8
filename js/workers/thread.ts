// One thread of the pool: a second instance of the module, on the same memory and its own stack.

export interface Seat {
  module: WebAssembly.Module;
  memory: WebAssembly.Memory;
  /** The address of the ThreadPool. */
  pool: number;
  index: number;
  stackTop: number;
}

interface Exports {
  _emscripten_stack_restore(top: number): void;
  work_in_pool(pool: number, index: number): void;
  abandon_task(pool: number): void;
}

function refuse(): never {
  throw new Error("a task has called into JavaScript");
}

/** Returns the thread's work, which never ends. */
export function takeSeat({ module, memory, pool, index, stackTop }: Seat): () => void {
  const imports: WebAssembly.Imports = {};
  for (const { module: group, name, kind } of WebAssembly.Module.imports(module)) {
    imports[group] ??= {};
    imports[group][name] = kind === "memory" ? memory : refuse;
  }
  const exports = new WebAssembly.Instance(module, imports).exports as unknown as Exports;
  exports._emscripten_stack_restore(stackTop);
  return () => {
    try {
      exports.work_in_pool(pool, index);
    } finally {
      exports.abandon_task(pool);
    }
  };
}
