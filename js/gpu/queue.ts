// Carries out the commands of one wasm instance on one device. It knows no operator.

import type { GpuElements } from "../api/gpu-tensor.js";
import type { Wire } from "../bridge/wire.js";
import type { Data } from "../core/element-types.js";
import { Buffers } from "./buffers.js";
import { type CommandList, takeCommands } from "./commands.js";
import type { Gpu } from "./device.js";
import type { Layout, Program } from "./programs.js";
import { type Read, ReadBack } from "./read-back.js";
import { Timing } from "./timing.js";

const MOST_WORKGROUPS = 65535;
/** Past these, the host waits for the GPU, so that neither uploads nor dispatches pile up. */
const MOST_BYTES_AHEAD = 1 << 26;
const MOST_DISPATCHES_AHEAD = 4096;

/** What a run tells of itself. */
export interface Errand {
  /** Whether the memory that it has asked to download into is still its own. */
  isAlive(): boolean;
  /** For a profile: takes the milliseconds of each node. */
  times?: number[];
}

export class GpuQueue {
  readonly gpu: Gpu;
  readonly buffers: Buffers;
  readonly #wire: Wire;
  readonly #readBack: ReadBack;
  readonly #programs: Program[] = [];
  readonly #offset = new Uint32Array(1);
  /** Set while a list waits for its pipelines, during which no other may be made. */
  #compiling: Promise<unknown> | undefined;
  #bytesAhead = 0;

  constructor(gpu: Gpu, wire: Wire) {
    this.gpu = gpu;
    this.buffers = new Buffers(gpu.device, gpu.bufferBytes);
    this.#wire = wire;
    this.#readBack = new ReadBack(gpu.device);
  }

  /** Makes a call into the runtime, and carries out the commands that it leaves, even if it throws. */
  async turn<T>(call: () => T, errand?: Errand): Promise<T> {
    while (this.#compiling) await this.#compiling;
    let result: T;
    try {
      if (this.gpu.failures.lost) throw this.gpu.failures.lost;
      result = call();
    } catch (error) {
      this.tidy();
      throw error;
    }
    const list = takeCommands(this.#wire);
    if (list) await this.#carryOut(list, errand);
    return result;
  }

  /** Destroys the buffers that the runtime has dropped. */
  tidy(): void {
    if (this.#compiling) {
      this.#compiling.then(() => this.tidy());
      return;
    }
    const list = this.#wire.hasTrapped ? undefined : takeCommands(this.#wire);
    if (list) this.#carryOut({ ...list, work: [], downloads: [] }).catch(() => {});
  }

  /** What the tensor for an output that stays on the GPU can do with its buffer. */
  lend(id: number, bytes: number, wrap: (bytes: ArrayBuffer) => Data): GpuElements {
    const source = this.buffers.get(id);
    return {
      buffer: source,
      download: async () => {
        const copy = new Uint8Array(bytes);
        const receive = (data: Uint8Array) => copy.set(data);
        await this.#submit(() => (bytes > 0 ? [{ source, bytes, receive }] : []));
        return wrap(copy.buffer);
      },
      copyTo: (target) =>
        this.#submit((encoder) => {
          encoder.copyBufferToBuffer(source, 0, target, 0, Math.ceil(bytes / 4) * 4);
          return [];
        }),
    };
  }

  async #carryOut(list: CommandList, errand?: Errand): Promise<void> {
    const { device, failures, programs } = this.gpu;
    for (const [id, recipe] of list.definitions) this.#programs[id] = programs.of(recipe);
    const missing = new Set<Program>();
    for (const item of list.work) {
      const program = "program" in item && this.#programs[item.program];
      if (program && !program.pipeline) missing.add(program);
    }
    let failure: PromiseRejectedResult | undefined;
    if (missing.size > 0) {
      const compiling = Promise.allSettled([...missing].map((each) => programs.compile(each)));
      this.#compiling = compiling;
      failure = (await compiling).find((outcome) => outcome.status === "rejected");
      this.#compiling = undefined;
    }

    const isTimed = errand?.times && device.features.has("timestamp-query");
    const timing = isTimed ? new Timing(device) : undefined;
    const submitted = this.#submit((encoder) => {
      this.#prepare(list);
      if (failure) return [];
      this.#encode(encoder, list, timing);
      const reads = list.downloads.map(([id, address, bytes]): Read => {
        const receive = (data: Uint8Array) =>
          errand?.isAlive() && this.#wire.heap.set(data, address);
        return { source: this.buffers.get(id), bytes, receive };
      });
      return timing ? [...reads, ...timing.resolve(encoder, errand?.times ?? [])] : reads;
    });
    for (const id of list.destructions) this.buffers.destroy(id);
    if (this.buffers.isEmpty) this.#dropAll();
    try {
      await submitted;
    } catch (error) {
      // What was made along with a failure may be invalid.
      this.#dropAll();
      throw error;
    } finally {
      timing?.destroy();
    }
    if (failure) throw failure.reason;
    if (this.#bytesAhead > MOST_BYTES_AHEAD || list.work.length >= MOST_DISPATCHES_AHEAD) {
      this.#bytesAhead = 0;
      await device.queue.onSubmittedWorkDone().catch((cause) => {
        throw failures.of(cause, "the GPU does not answer");
      });
    }
  }

  #prepare({ creations, uploads, uniforms, downloads }: CommandList): void {
    const heap = this.#wire.heap as Uint8Array<ArrayBuffer>;
    for (const [id, bytes] of creations) this.buffers.create(id, bytes);
    for (const [id, address, bytes] of uploads) {
      this.gpu.device.queue.writeBuffer(
        this.buffers.get(id),
        0,
        heap.subarray(address, address + bytes),
      );
      this.#bytesAhead += bytes;
    }
    if (downloads.length > 0) this.#bytesAhead = 0;
    if (uniforms.bytes === 0) return;
    this.buffers.writeUniforms(heap.subarray(uniforms.address, uniforms.address + uniforms.bytes));
  }

  #encode(encoder: GPUCommandEncoder, { work }: CommandList, timing?: Timing): void {
    let pass: GPUComputePassEncoder | undefined;
    let last: { node: number; program?: Program } = { node: -1 };
    for (const item of work) {
      if (pass && (Array.isArray(item) || (timing && item.node !== last.node))) {
        pass.end();
        pass = undefined;
        last = { node: -1 };
      }
      if (Array.isArray(item)) {
        const [from, to, bytes] = item;
        encoder.copyBufferToBuffer(this.buffers.get(from), 0, this.buffers.get(to), 0, bytes);
        continue;
      }
      const program = this.#programs[item.program];
      pass ??= encoder.beginComputePass(timing?.passFor(item.node));
      if (program !== last.program) pass.setPipeline(program.pipeline as GPUComputePipeline);
      last = { node: item.node, program };
      this.#offset[0] = item.uniforms;
      const group = this.buffers.bindGroup(program.layout as Layout, item.buffers);
      pass.setBindGroup(0, group, this.#offset, 0, 1);
      const lines = Math.ceil(item.workgroups / MOST_WORKGROUPS);
      pass.dispatchWorkgroups(Math.ceil(item.workgroups / lines), lines);
    }
    pass?.end();
  }

  /** Submits at once what `encode` records, and resolves when its reads have arrived. */
  async #submit(encode: (encoder: GPUCommandEncoder) => Read[]): Promise<void> {
    const { device, failures } = this.gpu;
    let checked: Promise<void> | undefined;
    try {
      let arrived: Promise<unknown>;
      [arrived, checked] = failures.watch(() => {
        const encoder = device.createCommandEncoder();
        const fetch = this.#readBack.encode(encoder, encode(encoder));
        device.queue.submit([encoder.finish()]);
        return fetch();
      });
      await arrived;
    } catch (cause) {
      await checked;
      // The notice of a lost device may come just after the first failure.
      await new Promise((resolve) => setTimeout(resolve));
      throw failures.of(cause, "the GPU has failed");
    } finally {
      if (this.buffers.isEmpty) this.#readBack.clear();
    }
    await checked;
  }

  #dropAll(): void {
    this.buffers.forgetBindings();
    this.#readBack.clear();
  }
}
