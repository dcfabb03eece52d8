// The dimensions of inputs that a model leaves open.
import type { Port } from "../../js/tensor-io/files.ts";

const PICTURE_SIDE = 224;
const SEQUENCE = 32;
const SIGNAL = 512;

/** An input's shape, where a dimension without a name is called after its place. */
export function namedShape(input: Port): (number | string)[] {
  if (!input.isTensor) return [];
  return input.shape.map((dim, axis) => (dim === "" ? `${input.name}, axis ${axis}` : dim));
}

/** The axes of height and width, if the input is shaped like a picture. */
export function pictureAxes(input: Port): number[] {
  if (!input.isTensor || !/float|uint8/.test(input.type)) return [];
  const { shape } = input;
  const rank = shape.length;
  const hasColours = (axis: number) => [1, 3, 4].includes(shape[axis] as number);
  if (rank === 3 && shape[0] === 3) return [1, 2];
  if (rank === 3 && shape[2] === 3) return [0, 1];
  if (rank !== 4) return [];
  if (hasColours(3) && !hasColours(1)) return [1, 2];
  return hasColours(1) || typeof shape[1] === "string" ? [2, 3] : [];
}

/** By the names that exporters commonly give, and else by the axis's place. */
function likelySize(input: Port & { isTensor: true }, axis: number): number {
  const name = `${input.shape[axis]}`;
  const rank = input.shape.length;
  const sides = pictureAxes(input);
  const isSignal =
    input.type.includes("float") && rank <= 3 && sides.length === 0 && !/mask/i.test(input.name);
  if (/batch/i.test(name)) return 1;
  if (/^past\w*$/i.test(name)) return 0;
  if (/height|width/i.test(name)) return PICTURE_SIDE;
  if (/channel/i.test(name)) return sides.length > 0 ? 3 : 1;
  if (isSignal && axis === rank - 1 && (axis > 0 || /samples/i.test(name))) return SIGNAL;
  if (/seq|length|tokens|frames/i.test(name)) return SEQUENCE;
  if (sides.includes(axis)) return PICTURE_SIDE;
  // A recurrent network's state has its batch in the middle.
  if (axis === 0 || /state|^[hc]_?(\d|n|in)?$/i.test(input.name)) return 1;
  return sides.length > 0 ? 3 : SEQUENCE;
}

/** Each open dimension, with a size to begin with. The first input that has it decides. */
export function likelySizes(inputs: Port[]): Map<string, number> {
  const sizes = new Map<string, number>();
  for (const input of inputs.filter((each) => each.isTensor)) {
    for (const [axis, dim] of namedShape(input).entries()) {
      if (typeof dim === "string" && !sizes.has(dim)) sizes.set(dim, likelySize(input, axis));
    }
  }
  return sizes;
}
