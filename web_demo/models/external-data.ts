// The files in which a model keeps its weights.
import { decode } from "../../js/tensor-io/messages.ts";
import { fileName } from "./hub.ts";

// The fields of onnx.proto that lead from a model to the entries of its tensors' external_data.
const FIELDS = {
  model: { graph: [7], function: [25] },
  function: { node: [7] },
  graph: { node: [1], tensor: [5], sparseTensor: [15] },
  node: { attribute: [5] },
  attribute: { tensor: [5, 10], graph: [6, 11], sparseTensor: [22] },
  sparseTensor: { tensor: [1, 2] },
  tensor: { entry: [13] },
};
const ENTRY = { key: 1, value: 2 };

type Message = keyof typeof FIELDS | "entry";

function* locationsIn(bytes: Uint8Array, message: Message): Generator<string> {
  const field = decode(bytes);
  const parts = (number: number) => field(number).filter((part) => typeof part === "object");
  if (message === "entry") {
    const text = (number: number) => new TextDecoder().decode(parts(number).at(-1));
    if (text(ENTRY.key) === "location") yield text(ENTRY.value);
    return;
  }
  for (const [inner, numbers] of Object.entries(FIELDS[message])) {
    for (const part of numbers.flatMap(parts)) yield* locationsIn(part, inner as Message);
  }
}

/** Their paths as the model has them. The model must have passed `inspect`. */
export async function externalPaths(model: Blob): Promise<string[]> {
  return [...new Set(locationsIn(new Uint8Array(await model.arrayBuffer()), "model"))];
}

/** A file from the disk has lost its folder, so the name alone serves too. */
export function fileAt(path: string, files: File[]): File | undefined {
  const named = (name: string) => files.findLast((file) => file.name === name);
  return named(path) ?? named(fileName(path));
}

/** The `externalData` option of a session. */
export function externalData(paths: string[], files: File[]): { path: string; data: File }[] {
  return paths.map((path) => {
    const data = fileAt(path, files);
    if (!data) throw new Error(`the model keeps weights in ${path}; add that file`);
    return { path, data };
  });
}
