// Tensors from plain numbers.
import { dataOf, sizeOf } from "./element-types.js";
import { library } from "./library.js";

function dimsOf(values) {
  if (ArrayBuffer.isView(values)) return [values.length];
  return Array.isArray(values) ? [values.length, ...dimsOf(values[0])] : [];
}

/** `values` is a scalar or nested arrays, or a flat array if `dims` is given. */
export function tensor(type, values, dims = dimsOf(values)) {
  const flat = ArrayBuffer.isView(values) ? Array.from(values) : [values].flat(Infinity);
  return new library.Tensor(type, dataOf(type, flat), dims);
}

export const f32 = (values, dims) => tensor("float32", values, dims);
export const i64 = (values, dims) => tensor("int64", values, dims);

/** The tensor whose element at each flat index is `element(index)`; by default 0, 1, 2, ... */
export function filled(type, dims, element = (index) => index) {
  const values = Array.from({ length: sizeOf(dims) }, (_, index) => element(index));
  return tensor(type, values, dims);
}
