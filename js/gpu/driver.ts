// What loaders and runners ask of the GPU of their wasm instance.

import type { GpuElements } from "../api/gpu-tensor.js";
import type { Resident } from "../api/tensor.js";
import type { Port } from "../bridge/descriptions.js";
import type { Handle } from "../bridge/handle.js";
import type { Wire } from "../bridge/wire.js";
import { dataLength, type ElementType } from "../core/element-types.js";
import type { Job, Results } from "../runners/runner.js";
import type { Choice } from "./adapters.js";
import type { Gpu } from "./device.js";
import { dryRunOf } from "./dry-run.js";
import { Queue } from "./queue.js";

export class Driver {
  readonly queue: Queue;
  readonly #gpu: Gpu;
  readonly #wire: Wire;

  constructor(gpu: Gpu, wire: Wire) {
    this.queue = new Queue(gpu, wire);
    this.#gpu = gpu;
    this.#wire = wire;
  }

  /** As read_accelerator in wasm/with_gpu.cpp takes them. */
  putSettings({ onlyWhereItPays }: Choice): void {
    const language = globalThis.navigator?.gpu?.wgslLanguageFeatures;
    this.#wire
      .putNumber(onlyWhereItPays)
      .putNumber(this.#gpu.bufferBytes)
      .putNumber(this.#gpu.device.limits.maxStorageBuffersPerShaderStage)
      .putNumber(language?.has("packed_4x8_integer_dot_product") ?? false)
      .putNumber(this.#gpu.device.features.has("shader-f16"));
  }

  /** Compiles a session's programs ahead of its first run, if the shapes of its inputs are known. */
  async warmUp(session: Handle, inputs: Port[], outputs: Port[]): Promise<void> {
    const run = dryRunOf(this.#wire, inputs, outputs.length);
    if (!run) return;
    await this.queue.turn(() => session.claim && run(session.claim.address), { isDry: true });
  }

  /** Gives a function that takes the job a step further by `advance`, and has the GPU follow. */
  turnsOf(job: Job, paused: Handle, advance: () => Results | undefined) {
    const times: number[] | undefined = job.isProfiled ? [] : undefined;
    // Holding the job also keeps the callers' buffers among its feeds alive.
    const errand = { job, isAlive: () => Boolean(paused.claim), times };
    return async () => {
      const results = await this.queue.turn(advance, errand);
      for (const [place, node] of results?.nodes.entries() ?? []) {
        if (times?.[place] !== undefined) node.gpuTime = times[place];
      }
      return results;
    };
  }

  /** What the tensor for an output that stays on the GPU can do. The wire has its layout next. */
  lend(id: number, type: ElementType, resident: Resident): GpuElements {
    const [heads, pitch] = [this.#wire.number(), this.#wire.number()];
    const bytes = dataLength(type, resident.size) * type.array.BYTES_PER_ELEMENT;
    let copy: GPUBuffer | undefined;
    // A roomy cache shares its buffer, so the caller gets a copy, which then stands for it.
    const expose = () => {
      if (heads > 0 && !copy) {
        copy = this.#closedUp(elements.buffer, heads, pitch, bytes);
        Object.assign(elements, { buffer: copy, resident: undefined });
      }
      return elements.buffer;
    };
    const elements: GpuElements = {
      buffer: this.queue.buffers.get(id),
      resident,
      expose,
      dispose: () => {
        resident.drop();
        copy?.destroy();
      },
      download: async () => {
        const data = new Uint8Array(bytes);
        const read = { source: expose(), bytes, receive: (got: Uint8Array) => data.set(got) };
        await this.queue.submit(() => (bytes > 0 ? [read] : []));
        return new type.array(data.buffer);
      },
      copyTo: (target) => {
        const source = expose();
        return this.queue.submit((encoder) => {
          this.#gpu.copier.copy(encoder, source, target, bytes);
          return [];
        });
      },
    };
    return elements;
  }

  /** See src/gpu/layout.h. If this fails, so does the next use of the copy. */
  #closedUp(roomy: GPUBuffer, heads: number, pitch: number, bytes: number): GPUBuffer {
    const copy = this.#gpu.device.createBuffer({ size: bytes, usage: roomy.usage });
    const each = bytes / heads;
    const encode = (encoder: GPUCommandEncoder) => {
      for (let head = 0; head < heads; head++) {
        encoder.copyBufferToBuffer(roomy, head * pitch, copy, head * each, each);
      }
      return [];
    };
    this.queue.submit(encode).catch(() => {});
    return copy;
  }
}
