// Made-up inputs, for timing a model.
import { sizeOf } from "../core/element-types.js";
import { fromElements } from "./convert.js";
import type { Port } from "./files.js";
import { type PlainTensor, zeros } from "./tensors.js";

const MOST_ELEMENTS = 2 ** 28;

/** An input's shape with these sizes for its symbolic dimensions, and 1 for the others. */
export function sampleShape(input: Port, sizes: ReadonlyMap<string, number>): number[] {
  if (!input.isTensor) return [];
  return input.shape.map((dim) => (typeof dim === "number" ? dim : (sizes.get(dim) ?? 1)));
}

/** Floats are spread from 0 to 1. Integers are 1, which serves as a token, a mask and a length. */
export async function sampleInput(input: Port, dims: number[]): Promise<PlainTensor> {
  const name = JSON.stringify(input.name);
  if (!input.isTensor) throw new Error(`input ${name} is no tensor, so it needs a file`);
  const length = sizeOf(dims);
  if (length > MOST_ELEMENTS) {
    throw new Error(`input ${name} would have shape [${dims}]; the limit is 2^28 elements`);
  }
  if (/string|complex/.test(input.type)) return zeros(input.type, dims);
  const elements = new Float32Array(length).fill(1);
  if (input.type.includes("float")) {
    for (let index = 0; index < length; index++) elements[index] = (index * Math.SQRT2) % 1;
  }
  return fromElements(elements, input.type, dims);
}
