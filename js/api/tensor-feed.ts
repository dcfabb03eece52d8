// A caller's tensor, checked and as bytes.
import { bytesOf } from "../core/bytes.js";
import type { TypeName } from "../core/element-types.js";
import { invalidInput } from "../core/error.js";
import { checkDims, elementType, toData } from "./tensor-data.js";
import type { TensorLike } from "./tensor-types.js";

export interface TensorFeed {
  type: TypeName;
  dims: readonly number[];
  /** The elements' bytes. They are not copied yet, so their buffer may still be detached. */
  data: Uint8Array | string[];
}

const NO_BYTES = new ArrayBuffer(0);

export const copyOf = <T>(list: T): T => (Array.isArray(list) ? ([...list] as T) : list);

export function checkLength({ type: name, dims, data }: TensorFeed): void {
  const type = elementType(name);
  checkDims(type, dims, data.length / (Array.isArray(data) ? 1 : type.array.BYTES_PER_ELEMENT));
}

export function tensorFeed({ type: name, dims, data: given }: TensorLike): TensorFeed {
  const type = elementType(name);
  const elements = toData(type, copyOf(given));
  if (Array.isArray(elements) && elements.some((item) => typeof item !== "string")) {
    throw invalidInput("a string tensor's data must hold strings only");
  }
  // A detached buffer takes no new view.
  const data = Array.isArray(elements) ? elements : bytesOf(elements.length ? elements : NO_BYTES);
  const feed = { type: type.name, dims: copyOf(dims), data };
  checkLength(feed);
  return feed;
}
