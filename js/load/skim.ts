// Copies a model without the data of its large tensors. Each becomes external data with the key
// "self", which points into the model's own file: see src/onnx/import.h.

import { allocate } from "../core/bytes.js";
import { OnnxletError } from "../core/error.js";
import { type Field, FieldReader, type Range, varint, WireType } from "./fields.js";
import type { OpenFile } from "./open.js";
import type { Watch } from "./watch.js";

/** A smaller message is copied whole: a read of its own would cost more than it saves. */
const LARGE_BYTES = 4096;
/** Protobuf's parser refuses what is deeper or longer. */
const MAX_DEPTH = 256;
const MAX_BYTES = 2 ** 31 - 1;

type Message = "model" | "function" | "graph" | "node" | "attribute" | "sparse" | "tensor";

/** The fields of onnx.proto that lead to tensors, by their numbers. */
const NESTED: Record<Exclude<Message, "tensor">, Record<number, Message | undefined>> = {
  model: { 7: "graph", 25: "function" },
  function: { 7: "node", 11: "attribute" },
  graph: { 1: "node", 5: "tensor", 15: "sparse" },
  node: { 5: "attribute" },
  attribute: { 5: "tensor", 6: "graph", 22: "sparse" },
  sparse: { 1: "tensor", 2: "tensor" },
};

enum TensorField {
  DataType = 2,
  FloatData = 4,
  RawData = 9,
  DoubleData = 10,
  ExternalData = 13,
  DataLocation = 14,
}
const EXTERNAL = 1;
/** int32_data, string_data, int64_data, uint64_data and external_data are not as in memory. */
const ENCODED_FIELDS = [5, 6, 7, 11, TensorField.ExternalData];

/** Whether a field has the bytes of the elements as they are in memory, by the element type. */
const HOLDS_ELEMENTS: Record<number, ((dataType: number) => boolean) | undefined> = {
  [TensorField.RawData]: (type) => type !== 8,
  [TensorField.FloatData]: (type) => type === 1 || type === 14,
  [TensorField.DoubleData]: (type) => type === 11 || type === 15,
};

/** Bytes of the file, or new ones. */
type Piece = Range | number[];

function lengthOf(pieces: Piece[]): number {
  let length = 0;
  for (const piece of pieces) length += "end" in piece ? piece.end - piece.start : piece.length;
  return length;
}

function header(number: number, length: number): number[] {
  return [...varint(number * 8 + WireType.Bytes), ...varint(length)];
}

function contentsOf({ end, value }: Field): Range {
  return { start: end - value, end };
}

function externalEntry(key: string, value: number): number[] {
  const entry = [key, String(value)].flatMap((text, i) => [
    ...header(i + 1, text.length),
    ...Array.from(text, (letter) => letter.charCodeAt(0)),
  ]);
  return [...header(TensorField.ExternalData, entry.length), ...entry];
}

async function skimTensor(reader: FieldReader, tensor: Range): Promise<Piece[]> {
  let data: Field | undefined;
  let dataType = 0;
  for (let position = tensor.start; position < tensor.end; ) {
    if (!reader.holds(position)) await reader.moveTo(position);
    const field = reader.fieldAt(position, tensor.end);
    position = field.end;
    const { number, type, value } = field;
    if (number === TensorField.DataType) dataType = value;
    if (number === TensorField.DataLocation && value === EXTERNAL) return [tensor];
    if (ENCODED_FIELDS.includes(number)) return [tensor];
    if (!HOLDS_ELEMENTS[number]) continue;
    if (data || type !== WireType.Bytes) return [tensor];
    data = field;
  }
  if (!data || !HOLDS_ELEMENTS[data.number]?.(dataType)) return [tensor];
  return [
    { start: tensor.start, end: data.start },
    { start: data.end, end: tensor.end },
    [
      ...externalEntry("self", 1),
      ...externalEntry("offset", contentsOf(data).start),
      ...externalEntry("length", data.value),
      ...[TensorField.DataLocation * 8 + WireType.Varint, EXTERNAL],
    ],
  ];
}

async function skimMessage(
  reader: FieldReader,
  message: Message,
  { start, end }: Range,
  depth: number,
): Promise<Piece[]> {
  if (message === "tensor") return skimTensor(reader, { start, end });
  const pieces: Piece[] = [];
  let copied = start;
  for (let position = start; position < end && depth < MAX_DEPTH; ) {
    if (!reader.holds(position)) await reader.moveTo(position);
    const field = reader.fieldAt(position, end);
    position = field.end;
    const nested = NESTED[message][field.number];
    if (!nested || field.type !== WireType.Bytes || field.value < LARGE_BYTES) continue;
    const inner = await skimMessage(reader, nested, contentsOf(field), depth + 1);
    if (inner.length === 1) continue;
    pieces.push({ start: copied, end: field.start }, header(field.number, lengthOf(inner)));
    for (const piece of inner) pieces.push(piece);
    copied = field.end;
  }
  pieces.push({ start: copied, end });
  return pieces;
}

export async function skim(file: OpenFile, watch: Watch): Promise<Uint8Array> {
  const whole = { start: 0, end: file.size };
  const pieces = await skimMessage(new FieldReader(file, watch), "model", whole, 0);
  const total = lengthOf(pieces);
  if (total > MAX_BYTES) {
    throw new OnnxletError("LIMIT", `${file.name} has more than 2 GB besides its raw weights`);
  }
  const bytes = allocate(total);
  let done = 0;
  for (const piece of pieces) {
    const length = lengthOf([piece]);
    const target = bytes.subarray(done, done + length);
    if (!("end" in piece)) target.set(piece);
    else if (length > 0) await file.read(piece.start, length, () => target);
    done += length;
  }
  return bytes;
}
