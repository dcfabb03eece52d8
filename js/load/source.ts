// A file that stays outside the runtime's memory, and is read piece by piece.
import { allocate } from "../core/bytes.js";

export interface Source {
  readonly size: number;
  /**
   * Copies bytes that lie within the file to `target()`, which has room for `length`. It is a
   * function because the runtime's memory may move during any await.
   */
  read(offset: number, length: number, target: () => Uint8Array): void | Promise<void>;
  /** Tells that the runtime has taken these bytes, which are unlikely to be read again. */
  spend?(offset: number, length: number): void;
  /** Gives back what it holds of the system, until the next read. */
  close?(): void;
}

/** Up to `length` bytes: fewer at the end of the file. */
export async function readBytes(
  source: Source,
  offset: number,
  length: number,
): Promise<Uint8Array> {
  const bytes = allocate(Math.min(length, source.size - offset));
  await source.read(offset, bytes.length, () => bytes);
  return bytes;
}

export function memorySource(bytes: Uint8Array): Source {
  return {
    size: bytes.length,
    read(offset, length, target) {
      if (length > bytes.length) throw new Error("its buffer was detached by a transfer");
      if (length > 0) target().set(bytes.subarray(offset, offset + length));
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

/** Whether a URL names bytes that the page holds itself, so that no server is behind it. */
export const isLocalUrl = (url: string) => /^(blob|data):/i.test(url);
