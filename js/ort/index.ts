// Turns a file in onnxruntime's .ort format into what load/skim.ts makes of an .onnx file: a
// ModelProto whose large tensors point into the file. Pages fetch this script only for such a file.
//
// The format is a FlatBuffer of the graph as onnxruntime has optimized it. What it holds besides, on
// kernels and on optimizations that are left for later, does not change the answers.
import { utf8 } from "../core/text.js";
import { Message } from "./message.js";
import { type Context, rootOf, type Table } from "./tables.js";

const LATEST_VERSION = 6;
const MAX_FILE_BYTES = 2 ** 31 - 1;
/** A smaller tensor is copied: a read of its own would cost more than it saves. */
const LARGE_BYTES = 4096;
const STRING_TYPE = 8;
const EXTERNAL = 1;

// Each pair has the place of a field in ort.fbs, and its number in onnx.proto.
const [ORT, ONNX] = [0, 1];
const ROOT = { version: 0, model: 1 };
const MODEL = {
  irVersion: [0, 1],
  opsets: [1, 8],
  producer: [2, 2],
  producerVersion: [3, 3],
  graph: [7, 7],
  metadata: [9, 14],
};
const OPSET = { domain: [0, 1], version: [1, 2] };
const ENTRY = { key: [0, 1], value: [1, 2] };
const GRAPH = {
  initializers: [0, 5],
  values: [1],
  nodes: [2, 1],
  inputs: [5, 11],
  outputs: [6, 12],
  sparse: [7, 15],
};
const NODE = {
  name: [0, 3],
  domain: [2, 7],
  op: [5, 4],
  inputs: [8, 1],
  outputs: [9, 2],
  attributes: [10, 5],
};
const ATTRIBUTE = {
  name: [0, 1],
  kind: [2, 20],
  float: [3, 2],
  int: [4, 3],
  string: [5, 4],
  tensor: [6, 5],
  graph: [7, 6],
  floats: [8, 7],
  ints: [9, 8],
  strings: [10, 9],
  tensors: [11, 10],
  graphs: [12, 11],
};
/** The kinds of attribute, by their numbers in both formats. */
enum Kind {
  Float = 1,
  Int,
  String,
  Tensor,
  Graph,
  Floats,
  Ints,
  Strings,
  Tensors,
  Graphs,
}
const TENSOR = {
  name: [0, 8],
  dims: [2, 1],
  type: [3, 2],
  raw: [4, 9],
  strings: [5, 6],
  outside: [6],
};
const EXTERNAL_DATA = { entries: 13, location: 14 };
const SPARSE = { values: [0, 1], indices: [1, 2], dims: [2, 3] };
const VALUE = { name: [0, 1], type: [2, 2] };
/** The members of a union, by their tags and their numbers in TypeProto. */
const TYPE = { tag: [1], member: [2], tensor: [1, 1], sequence: [2, 4], map: [3, 5] };
const TENSOR_TYPE = { element: [0, 1], shape: [1, 2], dims: [0, 1] };
const SEQUENCE_TYPE = { element: [0, 1] };
const MAP_TYPE = { key: [0, 1], value: [1, 2] };
/** The tag of a size or a symbol is its number in ONNX. */
const DIMENSION = { value: [0], tag: [0], size: [1, 1], symbol: [2, 2] };

/** A message with those strings of a table that are there. */
async function withTexts(table: Table, ...fields: number[][]): Promise<Message> {
  const message = new Message();
  for (const [ort, onnx] of fields) if (table.has(ort)) message.add(onnx, await table.bytes(ort));
  return message;
}

async function dimensionOf(table: Table): Promise<Message> {
  const { size, symbol } = DIMENSION;
  const value = await table.child(DIMENSION.value[ORT]);
  const tag = value?.int8(DIMENSION.tag[ORT]);
  if (value && tag === symbol[ONNX]) return withTexts(value, symbol);
  return new Message().add(size[ONNX], tag === size[ONNX] ? value?.int64(size[ORT]) : undefined);
}

async function tensorTypeOf(table: Table): Promise<Message> {
  const { element, shape, dims } = TENSOR_TYPE;
  const found = await (await table.child(shape[ORT]))?.tables(dims[ORT], dimensionOf);
  return new Message()
    .add(element[ONNX], table.int32(element[ORT]))
    .add(shape[ONNX], found && new Message().add(dims[ONNX], found));
}

async function typeOf(table: Table): Promise<Message> {
  const [type, tag] = [new Message(), table.int8(TYPE.tag[ORT])];
  const member = await table.child(TYPE.member[ORT]);
  if (!member) return type;
  const nested = async ([ort, onnx]: number[]) =>
    new Message().add(onnx, await typeOf(await member.table(ort)));
  switch (tag) {
    case TYPE.tensor[ORT]:
      return type.add(TYPE.tensor[ONNX], await tensorTypeOf(member));
    case TYPE.sequence[ORT]:
      return type.add(TYPE.sequence[ONNX], await nested(SEQUENCE_TYPE.element));
    case TYPE.map[ORT]: {
      const { key, value } = MAP_TYPE;
      return type.add(TYPE.map[ONNX], (await nested(value)).add(key[ONNX], member.int32(key[ORT])));
    }
    default:
      return type;
  }
}

async function tensorOf(table: Table): Promise<Message> {
  const { name, dims, type, raw, strings, outside } = TENSOR;
  const tensor = await withTexts(table, name);
  tensor.add(dims[ONNX], await table.int64s(dims[ORT])).add(type[ONNX], table.int32(type[ORT]));
  if (table.int32(type[ORT]) === STRING_TYPE) {
    return tensor.add(strings[ONNX], await table.strings(strings[ORT]));
  }
  if (!table.has(raw[ORT]) && table.has(outside[ORT])) {
    const rest =
      "keeps weights outside itself, as a training checkpoint does; convert the .onnx file";
    throw table.refusal("UNSUPPORTED", rest);
  }
  const { start, end } = await table.range(raw[ORT]);
  if (end - start < LARGE_BYTES) return tensor.add(raw[ONNX], await table.bytes(raw[ORT]));
  const entries = Object.entries({ self: 1, offset: start, length: end - start }).map(
    ([key, value]) => new Message().add(ENTRY.key[ONNX], key).add(ENTRY.value[ONNX], String(value)),
  );
  return tensor.add(EXTERNAL_DATA.entries, entries).add(EXTERNAL_DATA.location, EXTERNAL);
}

async function sparseOf(table: Table): Promise<Message> {
  const { values, indices, dims } = SPARSE;
  return new Message()
    .add(values[ONNX], await tensorOf(await table.table(values[ORT])))
    .add(indices[ONNX], await tensorOf(await table.table(indices[ORT])))
    .add(dims[ONNX], await table.int64s(dims[ORT]));
}

async function attributeOf(table: Table): Promise<Message> {
  const { float, int, string, tensor, graph, floats, ints, strings, tensors, graphs } = ATTRIBUTE;
  const kind = table.int32(ATTRIBUTE.kind[ORT]);
  const attribute = (await withTexts(table, ATTRIBUTE.name)).add(ATTRIBUTE.kind[ONNX], kind);
  switch (kind) {
    case Kind.Float:
      return attribute.addFixed32(float[ONNX], table.int32(float[ORT]));
    case Kind.Int:
      return attribute.add(int[ONNX], table.int64(int[ORT]));
    case Kind.String:
      return attribute.add(string[ONNX], await table.bytes(string[ORT]));
    case Kind.Tensor:
      return attribute.add(tensor[ONNX], await tensorOf(await table.table(tensor[ORT])));
    case Kind.Graph:
      return attribute.add(graph[ONNX], await graphOf(await table.table(graph[ORT])));
    case Kind.Floats:
      // The packed form of a repeated field has the same bytes.
      return attribute.add(floats[ONNX], await table.bytes(floats[ORT], 4));
    case Kind.Ints:
      return attribute.add(ints[ONNX], await table.int64s(ints[ORT]));
    case Kind.Strings:
      return attribute.add(strings[ONNX], await table.strings(strings[ORT]));
    case Kind.Tensors:
      return attribute.add(tensors[ONNX], await table.tables(tensors[ORT], tensorOf));
    case Kind.Graphs:
      return attribute.add(graphs[ONNX], await table.tables(graphs[ORT], graphOf));
    default:
      throw table.refusal("INVALID_MODEL", `has an attribute of the unknown kind ${kind}`);
  }
}

async function nodeOf(table: Table): Promise<Message> {
  const { name, domain, op, inputs, outputs, attributes } = NODE;
  return (await withTexts(table, name, domain, op))
    .add(inputs[ONNX], await table.strings(inputs[ORT]))
    .add(outputs[ONNX], await table.strings(outputs[ORT]))
    .add(attributes[ONNX], await table.tables(attributes[ORT], attributeOf));
}

async function graphOf(table: Table): Promise<Message> {
  const { initializers, values, nodes, inputs, outputs, sparse } = GRAPH;
  const graph = new Message()
    .add(nodes[ONNX], await table.tables(nodes[ORT], nodeOf))
    .add(initializers[ONNX], await table.tables(initializers[ORT], tensorOf))
    .add(sparse[ONNX], await table.tables(sparse[ORT], sparseOf));
  // Inputs and outputs are only names. Their types stand in a list of all values.
  const named = async (value: Table) => [utf8(await value.bytes(VALUE.name[ORT])), value] as const;
  const byName = new Map(await table.tables(values[ORT], named));
  for (const [ort, onnx] of [inputs, outputs]) {
    for (const name of await table.strings(ort)) {
      const type = await byName.get(utf8(name))?.child(VALUE.type[ORT]);
      const port = new Message().add(VALUE.name[ONNX], name);
      graph.add(onnx, port.add(VALUE.type[ONNX], type && (await typeOf(type))));
    }
  }
  return graph;
}

async function modelOf(table: Table): Promise<Message> {
  const { irVersion, opsets, producer, producerVersion, graph, metadata } = MODEL;
  const opsetOf = async (opset: Table) =>
    (await withTexts(opset, OPSET.domain)).add(
      OPSET.version[ONNX],
      opset.int64(OPSET.version[ORT]),
    );
  const entryOf = (entry: Table) => withTexts(entry, ENTRY.key, ENTRY.value);
  return (await withTexts(table, producer, producerVersion))
    .add(irVersion[ONNX], table.int64(irVersion[ORT]))
    .add(graph[ONNX], await graphOf(await table.table(graph[ORT])))
    .add(opsets[ONNX], await table.tables(opsets[ORT], opsetOf))
    .add(metadata[ONNX], await table.tables(metadata[ORT], entryOf));
}

export async function skimOrt(context: Context): Promise<Uint8Array> {
  const { file, error, allocate } = context;
  if (file.size > MAX_FILE_BYTES) throw error("LIMIT", `${file.name} is an .ort file of over 2 GB`);
  const root = await rootOf(context);
  const version = Number(utf8(await root.bytes(ROOT.version)));
  if (version > LATEST_VERSION) {
    const advice = `onnxlet reads up to ${LATEST_VERSION}. Use the .onnx file that it was made from`;
    throw root.refusal("UNSUPPORTED", `has version ${version} of the .ort format, and ${advice}`);
  }
  const model = await modelOf(await root.table(ROOT.model));
  const bytes = allocate(model.length);
  model.writeTo(bytes);
  return bytes;
}
