// ONNX's .pb files: a TensorProto, or a SequenceProto, MapProto or OptionalProto of them.
import { decode, encodeAll, type Field, unpack } from "./messages.js";
import { parseTensor } from "./one-node.js";
import { bytesOf, type Element, infoOf, type PlainTensor, type Value } from "./tensors.js";

// Field numbers of onnx.proto and onnx-data.proto. Sequences and optionals have the same.
const TENSOR = { dims: 1, type: 2, strings: 6, name: 8, raw: 9 };
const MAP = { keys: 3, stringKeys: 4, values: 5 };
const ITEMS = { tensor: 3, sequence: 5, map: 6, optional: 7 };

type Kind = keyof typeof ITEMS;

const textOf = (bytes: unknown) => new TextDecoder().decode(bytes as Uint8Array);

export function tensorName(bytes: Uint8Array): string {
  return textOf(decode(bytes)(TENSOR.name).findLast((name) => typeof name === "object"));
}

async function readItems(bytes: Uint8Array): Promise<Value[]> {
  const field = decode(bytes);
  const items: Value[] = [];
  for (const [kind, number] of Object.entries(ITEMS)) {
    for (const item of field(number)) items.push(await readPb(item as Uint8Array, kind as Kind));
  }
  return items;
}

async function readMap(bytes: Uint8Array): Promise<Value> {
  const field = decode(bytes);
  const keys: Element[] = [
    ...field(MAP.keys).flatMap((key) => (typeof key === "bigint" ? key : unpack(key))),
    ...field(MAP.stringKeys).map(textOf),
  ];
  const [values = new Uint8Array()] = field(MAP.values) as Uint8Array[];
  const items = (await readItems(values)) as PlainTensor[];
  if (items.length !== keys.length) throw new Error("its keys and values differ in number");
  return new Map(keys.map((key, index) => [key, items[index].data[0]]));
}

/** The file does not say which message it holds, so `kind` must. */
export async function readPb(bytes: Uint8Array, kind: string): Promise<Value> {
  if (kind === "sequence") return readItems(bytes);
  if (kind === "optional") return (await readItems(bytes))[0] ?? null;
  if (kind === "map") return readMap(bytes);
  if (typeof decode(bytes)(TENSOR.type)[0] !== "bigint") {
    throw new Error("it is no ONNX tensor: it has no element type");
  }
  return parseTensor(bytes);
}

export function writePb(tensor: PlainTensor, name: string): Uint8Array {
  const data: Field[] =
    tensor.type === "string"
      ? (tensor.data as string[]).map((text) => [TENSOR.strings, text])
      : [[TENSOR.raw, bytesOf(tensor)]];
  return encodeAll([
    ...tensor.dims.map((dim): Field => [TENSOR.dims, dim]),
    [TENSOR.type, infoOf(tensor.type).code],
    [TENSOR.name, name],
    ...data,
  ]);
}
