// Tensors whose elements lie in a GPU buffer, as onnxruntime's do.

import { type Data, dataLength, type ElementType, sizeOf } from "../core/element-types.js";
import { invalidInput } from "../core/error.js";
import { disposedError } from "../runners/runner.js";
import type { Resident } from "./tensor.js";
import { checkDims } from "./tensor-data.js";

export interface GpuElements {
  buffer: GPUBuffer;
  download?: () => Promise<Data>;
  dispose?: () => void;
  /** For an output: the runtime's own value, which a later run takes without binding anew. */
  resident?: Resident;
  /** For an output: makes `buffer` one that holds just its elements. */
  expose?: () => void;
  /** For an output: copies it into a caller's buffer. */
  copyTo?: (target: GPUBuffer) => Promise<void>;
}

const STORAGE_USAGE = 0x80;

/** `size` is the number of elements that the buffer holds, if that is known. */
export function checkGpuBuffer(
  type: ElementType,
  dims: readonly number[],
  buffer: GPUBuffer,
  size = Array.isArray(dims) ? sizeOf(dims) : 0,
): void {
  if (type.name === "string") throw invalidInput("strings cannot be on the GPU");
  if (!(buffer?.usage & STORAGE_USAGE)) {
    throw invalidInput("a tensor needs a GPUBuffer whose usage has STORAGE");
  }
  const length = dataLength(type, size);
  checkDims(type, dims, length);
  // WebGPU binds and copies whole words.
  const bytes = Math.ceil((length * type.array.BYTES_PER_ELEMENT) / 4) * 4 || 4;
  if (buffer.size >= bytes) return;
  throw invalidInput(
    `${type.name} [${dims}] needs ${bytes} bytes, and the GPU buffer has ${buffer.size}`,
  );
}

export function notOnHost(): Error {
  return invalidInput("the tensor's data is on the GPU; use await tensor.getData()");
}

export async function download({ download }: GpuElements): Promise<Data> {
  if (download) return download();
  throw invalidInput("the tensor was made from a GPU buffer without a `download` function");
}

/** A caller may keep an output's buffer and drop the tensor. The runtime must not take it back. */
const handedOut = new WeakMap<GPUBuffer, Resident>();

export function bufferOf(elements: GpuElements | undefined, location: string): GPUBuffer {
  if (!elements) {
    throw location === "none" ? disposedError() : invalidInput("the tensor is not on the GPU");
  }
  elements.expose?.();
  if (elements.resident) handedOut.set(elements.buffer, elements.resident);
  return elements.buffer;
}
