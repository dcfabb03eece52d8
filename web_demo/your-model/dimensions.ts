// The dimensions of inputs that a model leaves open.
import type { Port } from "../../js/tensor-io/files.ts";

/** An input's shape, where a dimension without a name is called after its place. */
export function namedShape(input: Port): (number | string)[] {
  if (!input.isTensor) return [];
  return input.shape.map((dim, axis) => (dim === "" ? `${input.name}, axis ${axis}` : dim));
}

export function openDimensions(inputs: Port[]): string[] {
  return [...new Set(inputs.flatMap(namedShape).filter((dim) => typeof dim === "string"))];
}

/** A size to begin with, by the names that exporters commonly give. */
export function likelySize(name: string): number {
  if (/^past\w*$/i.test(name)) return 0;
  if (/height|width/i.test(name)) return 224;
  return /seq|length|tokens/i.test(name) ? 32 : 1;
}
