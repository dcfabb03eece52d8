// A value for each input: from the user's file, or made up.
import { formatOf, type Port, readInput } from "../../js/tensor-io/files.ts";
import { sampleInput } from "../../js/tensor-io/samples.ts";
import { isTensor, type Value } from "../../js/tensor-io/tensors.ts";
import { namedShape } from "./dimensions.ts";

export interface Choices {
  /** By the names of dimensions.ts. */
  sizes: Map<string, number>;
  /** By input. */
  files: Map<string, File>;
}

async function read(file: File, input: Port): Promise<Value> {
  try {
    return await readInput(new Uint8Array(await file.arrayBuffer()), formatOf(file.name), input);
  } catch (error) {
    throw new Error(`input "${input.name}" from ${file.name}: ${(error as Error).message}`);
  }
}

/** A file's shape sets the dimensions that its input shares with made-up ones. */
export async function makeFeeds(inputs: Port[], choices: Choices): Promise<Map<string, Value>> {
  const sizes = new Map(choices.sizes);
  const feeds = new Map<string, Value>();
  for (const input of inputs) {
    const file = choices.files.get(input.name);
    if (!file) continue;
    const value = await read(file, input);
    feeds.set(input.name, value);
    for (const [axis, dim] of namedShape(input).entries()) {
      if (typeof dim === "string" && isTensor(value)) sizes.set(dim, value.dims[axis]);
    }
  }
  for (const input of inputs.filter(({ name }) => !feeds.has(name))) {
    const dims = namedShape(input).map((dim) =>
      typeof dim === "number" ? dim : (sizes.get(dim) ?? 1),
    );
    feeds.set(input.name, await sampleInput(input, dims));
  }
  return feeds;
}
