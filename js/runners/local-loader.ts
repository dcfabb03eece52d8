// Loads a model into this thread's wasm instance. src/runtime/loader.h is the other end.

import { readPorts } from "../bridge/descriptions.js";
import type { Engine } from "../bridge/engine.js";
import { Handle } from "../bridge/handle.js";
import { instanceFor, type WasmInstance } from "../bridge/instance.js";
import { env } from "../core/env.js";
import { OnnxletError } from "../core/error.js";
import { host } from "../hosts/host.js";
import type { Source } from "../load/source.js";
import { LocalRunner } from "./local-runner.js";
import type { Defaults, Loader, LoadSettings, Read, Runner } from "./runner.js";

class LocalLoader implements Loader {
  readonly storedBytes: number;
  readonly #instance: WasmInstance;
  readonly #address: number;
  /** Where the bytes of the present read belong. */
  #target = 0;

  constructor(instance: WasmInstance, model: Uint8Array, settings: LoadSettings) {
    const wire = instance.wire.begin();
    wire.putNumber(settings.optimize).putNumber(settings.int8Activations);
    wire.putNumber(settings.dimensions.length);
    for (const [name, size] of settings.dimensions) wire.putText(name).putNumber(size);
    for (const names of [settings.defaults[0], settings.extraOutputs]) {
      wire.putNumber(names.length);
      for (const name of names) wire.putText(name);
    }
    wire.putText(settings.defaults[1]).putNumber(Boolean(settings.gpu));
    if (settings.gpu) instance.gpu?.putSettings(settings.gpu);
    wire.putBytes(model).call("startLoad");
    this.storedBytes = wire.number();
    this.#address = wire.number();
    this.#instance = instance;
    instance.startThreads();
  }

  bytesInUse(isTight: boolean): number {
    const { wire } = this.#instance;
    if (isTight) wire.freeIdleBlocks();
    return wire.bytesInUse;
  }

  advance(fileBytes: number): Read | undefined | Promise<Read | undefined> {
    const advance = () => this.#advance(fileBytes);
    return this.#instance.gpu?.queue.turn(advance) ?? advance();
  }

  #advance(fileBytes: number): Read | undefined {
    const wire = this.#instance.wire.begin().putNumber(this.#address).putNumber(fileBytes);
    if (!wire.call("advanceLoad").flag()) return undefined;
    this.#target = wire.number();
    return { length: wire.number(), file: wire.text(), offset: wire.number(), tensor: wire.text() };
  }

  fill(at: number, length: number, source: Source, offset: number): void | Promise<void> {
    const start = this.#target + at;
    const target = () => this.#instance.wire.heap.subarray(start, start + length);
    return source.read(offset, length, target);
  }

  async finish(): Promise<Runner> {
    const instance = this.#instance;
    await instance.waitForThreads();
    const wire = instance.wire.begin().putNumber(this.#address).call("finishLoad");
    const [inputs, outputs] = [readPorts(wire), readPorts(wire)];
    const defaults: Defaults = [wire.list(() => wire.text()), wire.text()];
    return new LocalRunner(
      inputs,
      outputs,
      defaults,
      new Handle(instance, "dropSession", wire.number()),
    );
  }

  drop(): void {
    this.#instance.wire.drop("dropLoader", this.#address);
    this.#instance.gpu?.queue.tidy();
  }
}

export async function startLocalLoad(
  engine: Engine,
  model: Uint8Array,
  settings: LoadSettings,
): Promise<Loader> {
  const { gpu } = settings;
  const script = gpu && (await host.importGpu?.());
  const withGpu = gpu && (await script?.engineFor(engine, gpu, env.webgpu, OnnxletError));
  return new LocalLoader(await instanceFor(withGpu ?? engine), model, settings);
}
