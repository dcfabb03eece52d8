// A file that stays outside the runtime's memory, and is read piece by piece.

export interface Source {
  readonly size: number;
  /**
   * Copies bytes that lie within the file to `target()`, which has room for `length`. It is a
   * function because the runtime's memory may move during any await.
   */
  read(offset: number, length: number, target: () => Uint8Array): void | Promise<void>;
  close?(): void;
}

export async function readBytes(source: Source, offset: number, length: number) {
  const bytes = new Uint8Array(length);
  await source.read(offset, length, () => bytes);
  return bytes;
}

export function bytesSource(bytes: Uint8Array): Source {
  return {
    size: bytes.length,
    read: (offset, length, target) => target().set(bytes.subarray(offset, offset + length)),
  };
}
