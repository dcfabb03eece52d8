// The GPU's own time for each node of one list, from timestamps around a pass for each.

import { Usage } from "./constants.js";
import type { Read } from "./read-back.js";

/** A query set holds no more. */
const SET_SIZE = 4096;

export class Timing {
  readonly #device: GPUDevice;
  readonly #sets: { queries: GPUQuerySet; nodes: number[] }[] = [];
  readonly #results: GPUBuffer[] = [];

  constructor(device: GPUDevice) {
    this.#device = device;
  }

  passFor(node: number): GPUComputePassDescriptor {
    if (2 * (this.#sets.at(-1)?.nodes.length ?? SET_SIZE) >= SET_SIZE) {
      const queries = this.#device.createQuerySet({ type: "timestamp", count: SET_SIZE });
      this.#sets.push({ queries, nodes: [] });
    }
    const { queries, nodes } = this.#sets[this.#sets.length - 1];
    const end = 2 * nodes.push(node) - 1;
    return {
      timestampWrites: {
        querySet: queries,
        beginningOfPassWriteIndex: end - 1,
        endOfPassWriteIndex: end,
      },
    };
  }

  /** The reads that add each node's milliseconds to `times`. */
  resolve(encoder: GPUCommandEncoder, times: number[]): Read[] {
    return this.#sets.map(({ queries, nodes }) => {
      const bytes = 16 * nodes.length;
      const usage = Usage.QueryResolve | Usage.CopySource;
      const source = this.#device.createBuffer({ size: bytes, usage });
      this.#results.push(source);
      encoder.resolveQuerySet(queries, 0, 2 * nodes.length, source, 0);
      const receive = (data: Uint8Array) => {
        const stamps = new BigInt64Array(data.slice().buffer);
        for (const [i, node] of nodes.entries()) {
          const nanoseconds = Math.max(Number(stamps[2 * i + 1] - stamps[2 * i]), 0);
          times[node] = (times[node] ?? 0) + nanoseconds / 1e6;
        }
      };
      return { source, bytes, receive };
    });
  }

  destroy(): void {
    for (const { queries } of this.#sets) queries.destroy();
    for (const buffer of this.#results) buffer.destroy();
  }
}
