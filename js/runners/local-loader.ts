// Loads a model into the runtime of this thread. src/runtime/loader.h is the other end.

import { readPorts } from "../bridge/descriptions.js";
import type { Engine } from "../bridge/engine.js";
import { Handle } from "../bridge/handle.js";
import { type Runtime, runtimeOf } from "../bridge/instance.js";
import type { Source } from "../load/source.js";
import { LocalBackend } from "./local-runner.js";
import type { Backend, Loader, LoadSettings, Read } from "./runner.js";

class LocalLoader implements Loader {
  readonly storedBytes: number;
  readonly #runtime: Runtime;
  readonly #address: number;
  /** Where the bytes of the present read belong. */
  #target = 0;

  constructor(runtime: Runtime, model: Uint8Array, settings: LoadSettings) {
    const wire = runtime.wire.begin();
    wire.putNumber(settings.optimize).putNumber(settings.int8Activations);
    wire.putNumber(settings.dimensions.length);
    for (const [name, size] of settings.dimensions) wire.putText(name).putNumber(size);
    wire.putBytes(model).call("startLoad");
    this.storedBytes = wire.number();
    this.#address = wire.number();
    this.#runtime = runtime;
    runtime.startThreads();
  }

  advance(fileBytes: number): Read | undefined {
    const wire = this.#runtime.wire.begin().putNumber(this.#address).putNumber(fileBytes);
    if (!wire.call("advanceLoad").flag()) return undefined;
    this.#target = wire.number();
    return { length: wire.number(), file: wire.text(), offset: wire.number(), tensor: wire.text() };
  }

  fill(at: number, length: number, source: Source, offset: number): void | Promise<void> {
    const start = this.#target + at;
    const target = () => this.#runtime.wire.heap.subarray(start, start + length);
    return source.read(offset, length, target);
  }

  async finish(): Promise<Backend> {
    const runtime = this.#runtime;
    await runtime.waitForThreads();
    const wire = runtime.wire.begin().putNumber(this.#address).call("finishLoad");
    const [inputs, outputs] = [readPorts(wire), readPorts(wire)];
    return new LocalBackend(inputs, outputs, new Handle(runtime, "dropSession", wire.number()));
  }

  drop(): void {
    this.#runtime.wire.drop("dropLoader", this.#address);
  }
}

export async function startLocalLoad(
  engine: Engine,
  model: Uint8Array,
  settings: LoadSettings,
): Promise<Loader> {
  return new LocalLoader(await runtimeOf(engine), model, settings);
}
