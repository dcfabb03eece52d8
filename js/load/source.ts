// A file that stays outside the runtime's memory, and is read piece by piece.
import { allocate } from "../core/bytes.js";

export interface Source {
  readonly size: number;
  /**
   * Copies bytes that lie within the file to `target()`, which has room for `length`. It is a
   * function because the runtime's memory may move during any await.
   */
  read(offset: number, length: number, target: () => Uint8Array): void | Promise<void>;
  /** Gives back what it holds of the system, until the next read. */
  close?(): void;
}

/** Up to `length` bytes: fewer at the end of the file. */
export async function readBytes(source: Source, offset: number, length: number) {
  const bytes = allocate(Math.min(length, source.size - offset));
  await source.read(offset, bytes.length, () => bytes);
  return bytes;
}

/** The file that consists of these arrays. */
export function memorySource(chunks: Uint8Array[]): Source {
  let size = 0;
  const starts = chunks.map(({ length }) => {
    size += length;
    return size - length;
  });
  const chunkAt = (offset: number) => {
    let [low, high] = [0, starts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (starts[middle] <= offset) low = middle;
      else high = middle;
    }
    return low;
  };
  return {
    size,
    read(offset, length, target) {
      for (let done = 0, index = chunkAt(offset); done < length; index++) {
        if (!chunks[index].length) throw new Error("its buffer was detached by a transfer");
        const from = offset + done - starts[index];
        const piece = chunks[index].subarray(from, from + length - done);
        target().set(piece, done);
        done += piece.length;
      }
    },
  };
}

export function blobSource(blob: Blob): Source {
  return {
    size: blob.size,
    async read(offset, length, target) {
      const piece = await blob.slice(offset, offset + length).arrayBuffer();
      target().set(new Uint8Array(piece));
    },
  };
}
