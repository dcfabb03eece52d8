// Protobuf messages, as lists of fields.
import protobuf from "protobufjs/minimal.js";

/** A field's number, and its value: a whole number, text, or the bytes of a message. */
export type Field = readonly [number, number | bigint | string | Uint8Array];

const [VARINT, BYTES] = [0, 2];

export function encode(...fields: Field[]): Uint8Array {
  return encodeAll(fields);
}

export function encodeAll(fields: readonly Field[]): Uint8Array {
  const writer = protobuf.Writer.create();
  for (const [number, value] of fields) {
    if (typeof value === "string") writer.uint32(number * 8 + BYTES).string(value);
    else if (typeof value === "object") writer.uint32(number * 8 + BYTES).bytes(value);
    else writer.uint32(number * 8 + VARINT).int64(String(value));
  }
  return writer.finish();
}

/** Gives a function that lists the values of a field. Fixed-size numbers are skipped. */
export function decode(bytes: Uint8Array): (number: number) => (bigint | Uint8Array)[] {
  const reader = protobuf.Reader.create(bytes);
  const fields: [number, bigint | Uint8Array][] = [];
  try {
    while (reader.pos < reader.len) {
      const tag = reader.uint32();
      if (tag % 8 === BYTES) fields.push([tag >>> 3, reader.bytes()]);
      else if (tag % 8 === VARINT) fields.push([tag >>> 3, BigInt(reader.int64().toString())]);
      else reader.skipType(tag % 8);
    }
  } catch {
    throw new Error("it is no protobuf message, or is cut short");
  }
  return (number) => fields.flatMap(([own, value]) => (own === number ? [value] : []));
}

/** The numbers of a packed repeated field. */
export function unpack(bytes: Uint8Array): bigint[] {
  const reader = protobuf.Reader.create(bytes);
  const numbers: bigint[] = [];
  while (reader.pos < reader.len) numbers.push(BigInt(reader.int64().toString()));
  return numbers;
}
