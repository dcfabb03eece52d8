// Carries out the commands of one wasm instance on one device. It knows no operator.

import type { Wire } from "../bridge/wire.js";
import { Buffers } from "./buffers.js";
import { type CommandList, takeCommands, withoutWork } from "./commands.js";
import type { Gpu } from "./device.js";
import { encodeWork } from "./encode.js";
import type { Program } from "./programs.js";
import { type Read, ReadBack } from "./read-back.js";
import { requireRoom } from "./room.js";
import { Timing } from "./timing.js";

/** Past these, the host waits for the GPU, so that neither uploads nor dispatches pile up. */
const MOST_BYTES_AHEAD = 1 << 26;
const MOST_DISPATCHES_AHEAD = 4096;

/** What a run tells of itself. */
export interface Errand {
  /** Whether the memory that it has asked to download into is still its own. */
  isAlive?(): boolean;
  /** For a profile: takes the milliseconds of each node. */
  times?: number[];
  /** Whether its programs are only to be compiled. */
  isDry?: boolean;
}

export class Queue {
  readonly buffers: Buffers;
  readonly #gpu: Gpu;
  readonly #wire: Wire;
  readonly #readBack: ReadBack;
  readonly #programs: Program[] = [];
  /** Set while a list waits for its pipelines, during which no other may be made. */
  #compiling: Promise<unknown> | undefined;
  #bytesAhead = 0;

  constructor(gpu: Gpu, wire: Wire) {
    this.buffers = new Buffers(gpu.device, gpu.bufferBytes);
    this.#gpu = gpu;
    this.#wire = wire;
    this.#readBack = new ReadBack(gpu.device);
  }

  /** Makes a call into the runtime, and carries out the commands that it leaves. */
  async turn<T>(call: () => T, errand: Errand = {}): Promise<T> {
    while (this.#compiling) await this.#compiling;
    let result: T;
    try {
      if (this.#gpu.failures.lost) throw this.#gpu.failures.lost;
      result = call();
    } catch (error) {
      this.tidy();
      throw error;
    }
    const list = this.#take();
    if (!list) return result;
    const compiling = this.#compile(list);
    this.#compiling = compiling;
    const failure = compiling && (await compiling);
    this.#compiling = undefined;
    await this.#carryOut(failure || errand.isDry ? withoutWork(list) : list, errand);
    if (failure) throw failure.reason;
    if (list.required > 0) await requireRoom(this.#gpu, list.required);
    return result;
  }

  /** Destroys the buffers that the runtime has dropped, and passes over the work of a failed call. */
  tidy(): void {
    if (this.#compiling) {
      this.#compiling.then(() => this.tidy());
      return;
    }
    const list = this.#wire.hasTrapped ? undefined : this.#take();
    if (list) this.#carryOut(withoutWork(list), {}).catch(() => {});
  }

  /** Submits at once what `encode` records, and resolves when its reads have arrived. */
  async submit(encode: (encoder: GPUCommandEncoder) => Read[]): Promise<void> {
    const { device, failures, copier } = this.#gpu;
    let checked: Promise<void> | undefined;
    try {
      let arrived: Promise<unknown>;
      [arrived, checked] = failures.watch(() => {
        const encoder = device.createCommandEncoder();
        const fetch = this.#readBack.encode(encoder, encode(encoder));
        device.queue.submit([encoder.finish()]);
        copier.dropScratch();
        return fetch();
      });
      await arrived;
    } catch (cause) {
      copier.dropScratch();
      await checked;
      // The notice of a lost device may come just after the first failure.
      await new Promise((resolve) => setTimeout(resolve));
      throw failures.of(cause, "the GPU has failed");
    }
    await checked;
  }

  #take(): CommandList | undefined {
    const list = takeCommands(this.#wire);
    for (const [id, recipe] of list?.definitions ?? []) {
      this.#programs[id] = this.#gpu.programs.of(recipe);
    }
    return list;
  }

  /** Compiles side by side what the list lacks, if anything, and resolves to the first failure. */
  #compile({ work }: CommandList): Promise<PromiseRejectedResult | undefined> | undefined {
    const missing = new Set<Program>();
    for (const item of work) {
      const program = "program" in item && this.#programs[item.program];
      if (program && !program.pipeline) missing.add(program);
    }
    if (missing.size === 0) return undefined;
    return Promise.allSettled([...missing].map((each) => this.#gpu.programs.compile(each))).then(
      (outcomes) => outcomes.find((outcome) => outcome.status === "rejected"),
    );
  }

  async #carryOut(list: CommandList, { times, isAlive }: Errand): Promise<void> {
    const { device, failures, copier } = this.#gpu;
    const { buffers } = this;
    const { creations, uploads, work, downloads } = list;
    const timing = times && device.features.has("timestamp-query") ? new Timing(device) : undefined;
    const encode = (encoder: GPUCommandEncoder) => {
      this.#prepare(list);
      encodeWork(encoder, work, { programs: this.#programs, buffers, copier, timing });
      const reads = downloads.map(([id, address, bytes]): Read => {
        const receive = (data: Uint8Array) => isAlive?.() && this.#wire.heap.set(data, address);
        return { source: copier.readable(encoder, buffers.get(id), bytes), bytes, receive };
      });
      return timing && times ? [...reads, ...timing.resolve(encoder, times)] : reads;
    };
    const onlyDestroys = [creations, uploads, work, downloads].every(({ length }) => length === 0);
    const submitted = onlyDestroys ? undefined : this.submit(encode);
    buffers.destroy(list.destructions);
    if (buffers.isEmpty) this.#dropHelpers();
    try {
      await submitted;
    } catch (error) {
      // What was made along with a failure may be invalid.
      this.#dropHelpers();
      throw error;
    } finally {
      timing?.destroy();
    }
    if (this.#bytesAhead > MOST_BYTES_AHEAD || work.length >= MOST_DISPATCHES_AHEAD) {
      this.#bytesAhead = 0;
      await device.queue.onSubmittedWorkDone().catch((cause) => {
        throw failures.of(cause, "the GPU does not answer");
      });
    }
  }

  #prepare({ creations, uploads, uniforms, downloads }: CommandList): void {
    const heap = this.#wire.heap as Uint8Array<ArrayBuffer>;
    const bytesAt = (address: number, bytes: number) => heap.subarray(address, address + bytes);
    for (const [id, bytes] of creations) this.buffers.create(id, bytes);
    for (const [id, address, bytes] of uploads) {
      this.#gpu.device.queue.writeBuffer(this.buffers.get(id), 0, bytesAt(address, bytes));
      this.#bytesAhead += bytes;
    }
    if (downloads.length > 0) this.#bytesAhead = 0;
    if (uniforms.bytes > 0) this.buffers.writeUniforms(bytesAt(uniforms.address, uniforms.bytes));
  }

  /** The uniforms, the bind groups and the buffers for reading back are made again as needed. */
  #dropHelpers(): void {
    this.buffers.forgetBindings();
    this.#readBack.clear();
  }
}
