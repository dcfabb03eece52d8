// The messages of message.h.
import { cppEnum } from "../support/cpp-source.js";
import { elementTypes, sizeOf } from "../support/element-types.js";

const { None: NONE, Tensor: TENSOR, Sequence: SEQUENCE, Map: MAP } = cppEnum("Value::Kind");

export const number = (value) => Buffer.from(BigInt64Array.of(BigInt(value)).buffer);

export function bytes(data) {
  const isText = typeof data === "string";
  const buffer = isText
    ? Buffer.from(data)
    : Buffer.from(data.buffer, data.byteOffset, data.byteLength);
  return Buffer.concat([number(buffer.length), buffer]);
}

function column(items) {
  const type = { number: "float32", bigint: "int64", string: "string" }[typeof (items[0] ?? 0)];
  return { type, dims: [items.length], data: elementTypes[type].array.from(items) };
}

function valueParts(value) {
  if (value === null || value === undefined) return [number(NONE)];
  if (Array.isArray(value)) return [number(SEQUENCE), values(value)];
  if (value instanceof Map) {
    return [number(MAP), values([column([...value.keys()]), column([...value.values()])])];
  }
  const { type, dims, data } = value;
  const head = [TENSOR, elementTypes[type].id, dims.length, ...dims].map(number);
  return [...head, ...(type === "string" ? data : [data]).map(bytes)];
}

export const values = (list) => Buffer.concat([number(list.length), ...list.flatMap(valueParts)]);

export class Reader {
  #offset = 0;

  constructor(buffer) {
    this.buffer = buffer;
  }

  number() {
    this.#offset += 8;
    return Number(this.buffer.readBigInt64LE(this.#offset - 8));
  }

  bytes() {
    const size = this.number();
    this.#offset += size;
    return this.buffer.subarray(this.#offset - size, this.#offset);
  }

  text = () => this.bytes().toString();

  list = (read, length = this.number()) => Array.from({ length }, read);

  value = () => {
    const kind = this.number();
    if (kind === NONE) return null;
    if (kind === SEQUENCE) return this.list(this.value);
    if (kind === MAP) {
      const [keys, items] = this.list(this.value);
      return new Map(Array.from(keys.data, (key, index) => [key, items.data[index]]));
    }
    const id = this.number();
    const [type, { array }] = Object.entries(elementTypes).find(([, row]) => row.id === id);
    const dims = this.list(() => this.number());
    const data =
      type === "string"
        ? this.list(this.text, sizeOf(dims))
        : new array(new Uint8Array(this.bytes()).buffer);
    return { type, data, dims, size: sizeOf(dims) };
  };
}
