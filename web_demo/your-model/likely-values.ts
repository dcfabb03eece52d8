// Values for the inputs that steer a model, where arbitrary numbers would fail or skip its work.
import type { Port } from "../../js/tensor-io/files.ts";
import { pictureAxes } from "./dimensions.ts";

const SAMPLING_RATE = 16_000;
/** A float input of at most so many elements holds settings, and not data. */
const MOST_SETTINGS = 4;

/** An input, with the shape that it is to have. */
export interface Shaped {
  input: Port;
  dims: readonly number[];
}

/** Whether a person may want to type its values. */
export function isTypeable(input: Port): boolean {
  if (!input.isTensor || input.type.startsWith("complex")) return false;
  return !input.type.includes("float") || input.shape.length <= 1 || isFew(input);
}

function isFew({ shape }: Port & { isTensor: true }): boolean {
  const row = shape.length > 1 && typeof shape[0] === "string" ? shape.slice(1) : shape;
  // An open dimension makes this NaN.
  return row.reduce<number>((size, dim) => size * (Number(dim) || NaN), 1) <= MOST_SETTINGS;
}

/** Of the sequence whose name begins with `stem`, or else of the first. */
function sequenceLength(stem: string, all: Shaped[]): number | undefined {
  const sequences = all.filter(({ dims }) => dims.length > 1);
  const owner = sequences.find(({ input }) => input.name.startsWith(stem)) ?? sequences[0];
  if (!owner?.input.isTensor) return undefined;
  const open = owner.input.shape.findLastIndex(
    (dim, axis) =>
      typeof dim === "string" && (axis > 0 ? !/batch/i.test(dim) : /seq|len/i.test(dim)),
  );
  return owner.dims.at(open);
}

function pictureSize(all: Shaped[]): number[] {
  const sizes = all.map(({ input, dims }) => pictureAxes(input).map((axis) => dims[axis]));
  return sizes.find((sides) => sides.length > 0) ?? [];
}

/** They repeat to fill the input. There are none if any values will do. */
export function likelyValues({ input, dims }: Shaped, all: Shaped[]): number[] {
  if (!input.isTensor || /string|bool|complex/.test(input.type)) return [];
  const { name } = input;
  if (/^sr$|sampl\w*rate/i.test(name)) return [SAMPLING_RATE];
  const [, stem] = name.match(/^(?!min|past)(.*?)_?len(?:gth)?s?$/i) ?? [];
  const length = stem !== undefined && dims.length <= 1 ? sequenceLength(stem, all) : undefined;
  if (length !== undefined) return [length];
  if (/size|shape/i.test(name) && dims.at(-1) === 2) return pictureSize(all);
  // A speed or a scale of 0 gives no result.
  return input.type.includes("float") && isFew(input) ? [1] : [];
}
