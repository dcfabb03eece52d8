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
      .putNumber(language?.has("packed_4x8_integer_dot_product") ?? false);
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

  /** What the tensor for an output that stays on the GPU can do with the buffer of this number. */
  lend(id: number, type: ElementType, resident: Resident): GpuElements {
    const buffer = this.queue.buffers.get(id);
    const bytes = dataLength(type, resident.size) * type.array.BYTES_PER_ELEMENT;
    return {
      buffer,
      resident,
      dispose: () => resident.drop(),
      download: async () => {
        const copy = new Uint8Array(bytes);
        const receive = (data: Uint8Array) => copy.set(data);
        await this.queue.submit(() => (bytes > 0 ? [{ source: buffer, bytes, receive }] : []));
        return new type.array(copy.buffer);
      },
      copyTo: (target) =>
        this.queue.submit((encoder) => {
          this.#gpu.copier.copy(encoder, buffer, target, bytes);
          return [];
        }),
    };
  }
}
