// Checks and converts what a caller gives as a tensor's type, data and dimensions.
import {
  type Data,
  dataLength,
  ELEMENT_TYPES,
  type ElementType,
  isEncoded,
  type NumericData,
  sizeOf,
  type TypeName,
  typeByName,
} from "../core/element-types.js";
import { classOf, invalidInput, shown } from "../core/error.js";

export function elementType(name: unknown): ElementType {
  const type = typeByName.get(name);
  if (type) return type;
  throw invalidInput(
    `${shown(name)} is no element type; use one such as "float32", "int64" or "bool"`,
  );
}

export function inferType(data: unknown): ElementType {
  if (Array.isArray(data)) {
    if (typeof data[0] === "string") return elementType("string");
    if (typeof data[0] === "boolean") return elementType("bool");
  } else {
    const type = ELEMENT_TYPES.find(({ accepted }) => accepted.includes(classOf(data)));
    if (type) return type;
  }
  throw invalidInput(
    `the element type cannot be told from this ${classOf(data)}; ` +
      'name it, as in new Tensor("float32", data, dims)',
  );
}

function toBigInt(value: number | bigint): bigint {
  try {
    return BigInt(value);
  } catch {
    throw invalidInput(`a 64-bit integer tensor cannot hold ${shown(value)}`);
  }
}

function toNumber(value: unknown): number {
  if (typeof value !== "symbol" && Object(value) !== value) return Number(value);
  // onnxruntime takes a column, [[1], [2]], since JavaScript reads a list of one as its number.
  if (Array.isArray(value) && value.length === 1 && typeof value[0] === "number") return value[0];
  throw invalidInput(`a tensor's data must be a flat list of numbers, and holds ${classOf(value)}`);
}

/** The array itself if the type is held in it, or else a copy of a plain list. */
export function toData(type: ElementType, data: unknown): Data {
  const { name, accepted, array } = type;
  if (!Array.isArray(data)) {
    // This is classOf without its cost, which shows in every run of a small model.
    const tag = ArrayBuffer.isView(data) && (data as Uint8Array)[Symbol.toStringTag];
    if (tag && accepted.includes(tag)) return data as Data;
    if (name === "float16" && data instanceof array) return data;
  } else if (name === "string") {
    return data;
  } else if (!isEncoded(type)) {
    const convert = name === "bool" ? (value: unknown) => (toNumber(value) ? 1 : 0) : toNumber;
    return array.from(data, name.endsWith("int64") ? toBigInt : convert);
  }
  throw invalidInput(
    `the data of a ${name} tensor must be of class ${array.name}, and is of class ${classOf(data)}`,
  );
}

/** The same bytes in the array that a tensor has: pixels as plain bytes, float16 bits as numbers. */
export function inUsualArray(name: TypeName, data: Data): Data {
  const other = name === "uint8" ? "Uint8ClampedArray" : name === "float16" && "Uint16Array";
  if (!other || classOf(data) !== other) return data;
  const { array } = elementType(name);
  if (array.name === other) return data;
  const { buffer, byteOffset, length } = data as NumericData;
  // A detached buffer takes no new view.
  return length > 0 ? new array(buffer, byteOffset, length) : new array(0);
}

/** Checks that `dims` is a shape whose elements fill an array of this length. */
export function checkDims(type: ElementType, dims: readonly number[], length: number): void {
  if (!Array.isArray(dims)) {
    throw invalidInput(`a tensor's dims must be an array, and are of class ${classOf(dims)}`);
  }
  for (const dim of dims) {
    if (Number.isSafeInteger(dim) && dim >= 0) continue;
    const found = `${shown(dim)}${typeof dim === "number" ? "" : `, a ${typeof dim}`}`;
    throw invalidInput(`a tensor's dims must be whole numbers of 0 or more, and hold ${found}`);
  }
  const needed = dataLength(type, sizeOf(dims));
  if (needed === length) return;
  const hint = length === 0 ? "; was its buffer detached by a transfer?" : "";
  throw invalidInput(
    `shape [${dims}] needs ${type.name} data of length ${needed}, and it has length ${length}${hint}`,
  );
}
