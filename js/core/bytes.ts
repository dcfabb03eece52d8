// Plain bytes in JavaScript's own memory.
import type { NumericData } from "./element-types.js";
import { OnnxletError } from "./error.js";

function noMemory(bytes: number, cause: unknown): OnnxletError {
  const message = `JavaScript has no memory left for ${bytes} bytes`;
  return new OnnxletError("OUT_OF_MEMORY", message, { cause });
}

/** An engine that has no resizable buffers gives a fixed one. */
export function allocate(length: number, isResizable = false): Uint8Array<ArrayBuffer> {
  try {
    if (!isResizable) return new Uint8Array(length);
    return new Uint8Array(Reflect.construct(ArrayBuffer, [length, { maxByteLength: length }]));
  } catch (cause) {
    throw noMemory(length, cause);
  }
}

/** A small copy that is made this way gets its buffer, which is costly, only once that is asked for. */
export function copyOfView(view: NumericData): NumericData {
  try {
    return view.slice();
  } catch (cause) {
    throw noMemory(view.byteLength, cause);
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
