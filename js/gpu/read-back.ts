// Brings bytes from GPU buffers to the host, through buffers that can be mapped.

import { MAP_READ, Usage, wholeWords } from "./constants.js";

export interface Read {
  source: GPUBuffer;
  bytes: number;
  /** Takes the bytes, which last only for this call. */
  receive(bytes: Uint8Array): void;
}

const MOST_IDLE = 4;
/** How often a wait prods the browser. Firefox otherwise looks for finished work every 100 ms. */
const PROD_MS = 2;
const needsProdding = /Firefox/.test(globalThis.navigator?.userAgent ?? "");

export class ReadBack {
  readonly #device: GPUDevice;
  #idle: GPUBuffer[] = [];

  constructor(device: GPUDevice) {
    this.#device = device;
  }

  /** Encodes the copies. What it returns is to be called after they are submitted. */
  encode(encoder: GPUCommandEncoder, reads: Read[]): () => Promise<unknown> {
    const batches: { size: number; parts: [offset: number, Read][] }[] = [];
    for (const read of reads) {
      const fits =
        (batches.at(-1)?.size ?? Infinity) + read.bytes <= this.#device.limits.maxBufferSize;
      if (!fits) batches.push({ size: 0, parts: [] });
      const batch = batches[batches.length - 1];
      batch.parts.push([batch.size, read]);
      batch.size += wholeWords(read.bytes);
    }
    const fetches = batches.map(({ size, parts }) => {
      const staging = this.#take(size);
      for (const [offset, { source, bytes }] of parts) {
        encoder.copyBufferToBuffer(source, 0, staging, offset, wholeWords(bytes));
      }
      return () => this.#fetch(staging, size, parts);
    });
    return () => Promise.all(fetches.map((fetch) => fetch()));
  }

  /** Reads that are under way destroy their buffers when they end. */
  clear(): void {
    for (const buffer of this.#idle) buffer.destroy();
    this.#idle = [];
  }

  #take(bytes: number): GPUBuffer {
    const index = this.#idle.findIndex(({ size }) => size >= bytes);
    if (index >= 0) return this.#idle.splice(index, 1)[0];
    const room = Math.max(wholeWords(bytes * 1.25), 256);
    const size = Math.min(room, this.#device.limits.maxBufferSize);
    // All that are idle are smaller, so the new one can do their work.
    this.#idle.pop()?.destroy();
    return this.#device.createBuffer({ size, usage: Usage.MapRead | Usage.CopyTarget });
  }

  async #fetch(staging: GPUBuffer, size: number, parts: [number, Read][]): Promise<void> {
    const idle = this.#idle;
    const prod = needsProdding ? setInterval(() => this.#device.queue.submit([]), PROD_MS) : 0;
    try {
      await staging.mapAsync(MAP_READ, 0, size);
      const mapped = staging.getMappedRange(0, size);
      for (const [offset, read] of parts) read.receive(new Uint8Array(mapped, offset, read.bytes));
      staging.unmap();
    } catch (error) {
      staging.destroy();
      throw error;
    } finally {
      if (prod) clearInterval(prod);
    }
    if (idle === this.#idle && idle.length < MOST_IDLE) idle.push(staging);
    else staging.destroy();
  }
}
