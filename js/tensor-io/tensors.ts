// Values as the command line and the demo page pass them around.
import type { Tensor } from "onnxlet";
import { dataLength, type ElementType, sizeOf, typeByName } from "../core/element-types.js";

export interface PlainTensor {
  readonly type: Tensor.Type;
  readonly dims: readonly number[];
  readonly data: Tensor.DataType;
}

export type Element = number | bigint | string;
export type Value = PlainTensor | Value[] | Map<Element, Element> | null;

export function isTensor(value: Value): value is PlainTensor {
  return value !== null && "dims" in value;
}

export function infoOf(type: Tensor.Type): ElementType {
  return typeByName.get(type) as ElementType;
}

export function bytesOf({ data }: PlainTensor): Uint8Array {
  const { buffer, byteOffset, byteLength } = data as Uint8Array;
  return new Uint8Array(buffer, byteOffset, byteLength);
}

export function zeros(type: Tensor.Type, dims: readonly number[]): PlainTensor {
  const info = infoOf(type);
  const length = dataLength(info, sizeOf(dims));
  return { type, dims, data: type === "string" ? Array(length).fill("") : new info.array(length) };
}

/** As in "float32 [1,3]". */
export function describe(value: Value): string {
  if (value === null) return "empty optional";
  if (isTensor(value)) return `${value.type} [${value.dims}]`;
  return Array.isArray(value) ? `sequence of ${value.length}` : `map of ${value.size}`;
}
