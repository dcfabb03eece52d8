// An instance of the wasm module, which sessions share and the last of them lets go.
import { warnOnce } from "../core/env.js";
import { messageOf, OnnxletError } from "../core/error.js";
import type { Driver } from "../gpu/driver.js";
import { host, type Thread } from "../hosts/host.js";
import { INITIAL_PAGES, MAXIMUM_PAGES } from "./constants.js";
import { type Engine, needsSharedMemory, startError } from "./engine.js";
import { createGlue, type Glue } from "./glue.js";
import { Wire } from "./wire.js";

const LEAST_MAXIMUM_PAGES = 4096;
const THREAD_WAIT_MS = 10_000;

// A thread holds the memory and not the instance, so it does not keep itself alive.
const orphans = new FinalizationRegistry<Thread>((thread) => thread.terminate());

export class WasmInstance {
  readonly wire: Wire;
  readonly gpu: Driver | undefined;
  readonly #engine: Engine;
  readonly #memory: WebAssembly.Memory;
  #threads: Promise<void> | undefined;

  constructor(engine: Engine, memory: WebAssembly.Memory, glue: Glue) {
    this.wire = new Wire(glue, memory, engine.threads, host.threads?.mayBlock ?? false);
    this.gpu = engine.openDriver?.(this.wire);
    this.#engine = engine;
    this.#memory = memory;
  }

  /** It never fails: the calling thread takes the tasks of one that does not come. */
  startThreads(): Promise<void> {
    this.#threads ??= this.#seatThreads().catch((error) =>
      warnOnce(`running on one thread, since another cannot start: ${messageOf(error)}`),
    );
    return this.#threads;
  }

  /** A worker may neither start nor fail, so the wait is bounded. One that is late still joins. */
  async waitForThreads(): Promise<void> {
    if (this.#engine.threads === 1) return;
    await new Promise<void>((resolve) => {
      const timer = setTimeout(() => {
        warnOnce("running on fewer threads, since a worker has not started");
        this.#threads = Promise.resolve();
        resolve();
      }, THREAD_WAIT_MS);
      this.startThreads().then(() => resolve(clearTimeout(timer)));
    });
  }

  async #seatThreads(): Promise<void> {
    const { threads } = host;
    if (!threads || this.#engine.threads === 1) return;
    const wire = this.wire.begin().call("seatThreads");
    const common = { module: this.#engine.module, memory: this.#memory, pool: wire.number() };
    const seats = wire.list(() => wire.number());
    await Promise.all(
      seats.map(async (stackTop, i) =>
        orphans.register(this, await threads.start({ ...common, index: i + 1, stackTop })),
      ),
    );
  }
}

/** Phones refuse to set 4 GB of addresses aside, so this settles for less. */
function createMemory(shared: boolean, maximum = MAXIMUM_PAGES): WebAssembly.Memory {
  try {
    return new WebAssembly.Memory({ initial: INITIAL_PAGES, maximum, shared });
  } catch (cause) {
    if (maximum > LEAST_MAXIMUM_PAGES) return createMemory(shared, maximum / 2);
    const advice = shared ? "set env.wasm.numThreads to 1" : "close other pages or programs";
    const message = `the engine gives no memory (${messageOf(cause)}); ${advice}`;
    throw new OnnxletError("OUT_OF_MEMORY", message, { cause });
  }
}

async function instantiate(engine: Engine): Promise<WasmInstance> {
  const memory = createMemory(needsSharedMemory(engine.module));
  try {
    return new WasmInstance(engine, memory, await createGlue(engine.module, memory));
  } catch (cause) {
    throw startError(cause);
  }
}

// Only its users hold an instance, so the collector frees its memory after the last of them.
// Until then a new session takes it up again.
const instances = new WeakMap<Engine, WeakRef<WasmInstance> | Promise<WasmInstance>>();

export async function instanceFor(engine: Engine): Promise<WasmInstance> {
  const known = instances.get(engine);
  if (known instanceof Promise) return known;
  const instance = known?.deref();
  if (instance && !instance.wire.hasTrapped) return instance;
  const starting = instantiate(engine);
  instances.set(engine, starting);
  try {
    instances.set(engine, new WeakRef(await starting));
  } catch {
    instances.delete(engine);
  }
  return starting;
}
