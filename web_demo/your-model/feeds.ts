// A value for each input: from the user's file, from typed values, or made up.
import { fromElements } from "../../js/tensor-io/convert.ts";
import { formatOf, type Port, readInput } from "../../js/tensor-io/files.ts";
import { sampleInput } from "../../js/tensor-io/samples.ts";
import { type Element, isTensor, type Value } from "../../js/tensor-io/tensors.ts";
import type { Shaped } from "./likely-values.ts";

/** What the form asks for as an input. A file overrides the rest. */
export interface Wish extends Shaped {
  file?: File;
  /** As typed. Without any, they are made up. */
  values: string;
}

async function read(file: File, input: Port): Promise<Value> {
  return readInput(new Uint8Array(await file.arrayBuffer()), formatOf(file.name), input);
}

/** The shape of the tensor in a file, if that holds one. */
export async function shapeInFile({ file, input }: { file: File; input: Port }) {
  const value = await read(file, input);
  return isTensor(value) ? value.dims : undefined;
}

function elementOf(word: string): Element {
  if (/^(true|false)$/i.test(word)) return Number(/true/i.test(word));
  if (/^-?\d+$/.test(word)) return BigInt(word);
  if (Number.isNaN(Number(word)) && word !== "NaN") throw new Error(`"${word}" is not a number`);
  return Number(word);
}

async function feedOf({ input, dims, file, values }: Wish): Promise<Value> {
  const blame = (source: string) => (error: Error) => {
    throw new Error(`input "${input.name}" ${source}: ${error.message}`);
  };
  if (file) return read(file, input).catch(blame(`from ${file.name}`));
  const sample = await sampleInput(input, [...dims]);
  if (!values) return sample;
  const typed = async () => {
    const { type } = sample;
    const given = type === "string" ? [values] : (values.match(/[^\s,[\]]+/g) ?? []).map(elementOf);
    const length = dims.reduce((size, dim) => size * dim, 1);
    const repeated = () => Array.from({ length }, (_, at) => given[at % given.length]);
    return fromElements(length % given.length === 0 ? repeated() : given, type, dims);
  };
  return typed().catch(blame("as typed"));
}

export async function makeFeeds(wishes: Wish[]): Promise<Map<string, Value>> {
  const feeds = new Map<string, Value>();
  for (const wish of wishes) feeds.set(wish.input.name, await feedOf(wish));
  return feeds;
}
