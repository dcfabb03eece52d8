// A download in memory. It gives back the parts that the runtime has taken, so that a model is
// not held twice.
import { allocate } from "../core/bytes.js";

const BLOCK_BYTES = 1 << 18;

/** Bytes of the file, from `start` on. */
interface Part {
  start: number;
  bytes: Uint8Array<ArrayBuffer>;
}

function checksumOf(bytes: Uint8Array<ArrayBuffer>): number {
  const words = new Int32Array(bytes.buffer, 0, BLOCK_BYTES / 4);
  let sum = 0;
  for (let i = 0; i < BLOCK_BYTES / 4; i++)
    sum = Math.imul(sum ^ words[i], 0x9e3779b1) ^ (sum >>> 15);
  return sum;
}

export class Spool {
  size = 0;
  /** What is left of each block. */
  readonly #blocks: Part[][] = [];
  /** Of the blocks that were cut, as they were before. */
  readonly #checksums = new Map<number, number>();

  append(chunk: Uint8Array): void {
    const start = this.size;
    this.size += chunk.length;
    while (this.#blocks.length * BLOCK_BYTES < this.size) {
      const bytes = allocate(BLOCK_BYTES, true);
      this.#blocks.push([{ start: this.#blocks.length * BLOCK_BYTES, bytes }]);
    }
    this.#visit(start, chunk.length, ({ bytes }, from, to, done) =>
      bytes.set(chunk.subarray(done, done + to - from), from),
    );
  }

  /** False if some of these bytes are gone. */
  copy(offset: number, length: number, target: Uint8Array): boolean {
    return this.#visit(offset, length, ({ bytes }, from, to, done) =>
      target.set(bytes.subarray(from, to), done),
    );
  }

  /** Frees these bytes. With `isNoted`, `matches` can then still tell another file from this. */
  cut(offset: number, length: number, isNoted: boolean): void {
    this.#visit(offset, length, (part, from, to) => {
      const { start, bytes } = part;
      const index = Math.floor(start / BLOCK_BYTES);
      if (isNoted && bytes.length === BLOCK_BYTES) this.#checksums.set(index, checksumOf(bytes));
      const parts = this.#blocks[index];
      const before = { start, bytes: bytes.slice(0, from) };
      parts.splice(parts.indexOf(part), 1, before, { start: start + to, bytes: bytes.slice(to) });
      // Shrinking returns the memory now, where the garbage collector might wait for a gigabyte.
      const buffer: ArrayBuffer & { resizable?: boolean; resize?(to: 0): void } = bytes.buffer;
      if (buffer.resizable) buffer.resize?.(0);
    });
  }

  /** Whether `whole` has the size of this file, and the blocks that were noted. */
  matches(whole: Spool): boolean {
    const isSame = ([index, sum]: number[]) => checksumOf(whole.#blocks[index][0].bytes) === sum;
    return whole.size === this.size && [...this.#checksums].every(isSame);
  }

  /** Calls `action` with each stretch of a part that the range covers, and stops at a gap. */
  #visit(
    offset: number,
    length: number,
    action: (part: Part, from: number, to: number, done: number) => void,
  ): boolean {
    for (let done = 0; done < length; ) {
      const at = offset + done;
      const parts = this.#blocks[Math.floor(at / BLOCK_BYTES)];
      const part = parts.find(({ start, bytes }) => start <= at && at < start + bytes.length);
      if (!part) return false;
      const from = at - part.start;
      const to = Math.min(part.bytes.length, from + length - done);
      action(part, from, to, done);
      done += to - from;
    }
    return true;
  }
}
