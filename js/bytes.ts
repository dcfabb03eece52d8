// Plain bytes in JavaScript's own memory.
import { OnnxletError } from "./error.js";

export function allocate(length: number): Uint8Array<ArrayBuffer> {
  try {
    return new Uint8Array(length);
  } catch (cause) {
    const message = `JavaScript has no memory left for ${length} bytes`;
    throw new OnnxletError("OUT_OF_MEMORY", message, { cause });
  }
}

/** A view, not a copy. A polyfill's Float16Array has the members of a view, and is none. */
export function bytesOf(given: ArrayBufferLike | ArrayBufferView): Uint8Array {
  return "byteOffset" in given
    ? new Uint8Array(given.buffer, given.byteOffset, given.byteLength)
    : new Uint8Array(given);
}

/** The buffers of the typed arrays in a message, which can be handed over in place of a copy. */
export function buffersIn(message: unknown): ArrayBuffer[] {
  if (ArrayBuffer.isView(message)) return [message.buffer as ArrayBuffer];
  return typeof message === "object" && message ? Object.values(message).flatMap(buffersIn) : [];
}
