// Tensors in JSON: nested lists, { "dims": [...], "data": [...] }, or what JSON.stringify makes of one.
import type { Tensor } from "onnxlet";
import { typeByName } from "../core/element-types.js";
import { convert, elementsOf, fromElements, isOpaque } from "./convert.js";
import { type Element, isTensor, type PlainTensor, type Value, zeros } from "./tensors.js";

const FORMS = 'nested lists, { "dims": [...], "data": [...] } or JSON.stringify of a tensor';
/** V8 has no longer string, so no more could be written or parsed. */
const MAX_CHARACTERS = 2 ** 29 - 24;
const SAMPLES = 1000;
const PIECE_ELEMENTS = 1 << 16;

const NON_FINITE = new Set<unknown>(["NaN", "Infinity", "-Infinity"]);

// A string, which is stepped over; what Python writes for floats that are not finite; or an integer
// that JSON.parse could round.
const TOKEN =
  /"[^"\\]*(?:\\.[^"\\]*)*"|(-?Infinity|NaN)|(?<![\w.+-])(-?\d{16,})(?:\.0+)?(?![\w.])/g;

function parse(bytes: Uint8Array): unknown {
  let text: string;
  try {
    text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error("it is not UTF-8 text; save it as UTF-8");
  }
  const mark = (token: string, nonFinite?: string, digits?: string) =>
    nonFinite ? `"${nonFinite}"` : digits ? `{"digits":"${digits}"}` : token;
  try {
    return JSON.parse(text.replace(TOKEN, mark));
  } catch (error) {
    throw new Error(`it is not valid JSON: ${(error as Error).message}`);
  }
}

function flatten(nested: unknown): { dims: number[]; items: unknown[] } {
  const dims: number[] = [];
  let items = [nested];
  while (Array.isArray(items[0])) {
    const { length } = items[0];
    if (items.some((item) => !Array.isArray(item) || item.length !== length)) {
      throw new Error(`its lists at depth ${dims.length} differ in length`);
    }
    dims.push(length);
    items = items.flat();
  }
  return { dims, items };
}

function toElement(item: unknown, index: number, type: Tensor.Type): Element {
  if (typeof item === "boolean") return Number(item);
  if (typeof item === "string") return type !== "string" && NON_FINITE.has(item) ? +item : item;
  if (typeof item === "number") {
    if (!type.includes("int") || Math.abs(item) <= Number.MAX_SAFE_INTEGER) return item;
    throw new Error(`element ${index} is about ${item}; write an integer that large in digits`);
  }
  const { digits } = (item ?? {}) as { digits?: string };
  if (digits) return BigInt(digits);
  if (item === null) {
    const advice =
      'JSON.stringify writes that for NaN and the infinities, which need "NaN" or "Infinity"';
    throw new Error(`element ${index} is null; ${advice}`);
  }
  const found = Array.isArray(item) ? "a list" : "an object";
  throw new Error(
    `element ${index} is ${found}, and not a number, boolean or string; give ${FORMS}`,
  );
}

type Fields = Record<string, unknown>;

function isObject(value: unknown): value is Fields {
  return (
    typeof value === "object" && value !== null && !Array.isArray(value) && !("digits" in value)
  );
}

/** JSON.stringify writes a typed array as { "0": ..., "1": ... }, and a Buffer in a way of its own. */
function itemsOfArray(array: Fields): unknown[] {
  if (array.type === "Buffer" && Array.isArray(array.data)) return array.data;
  if (Object.keys(array).every((key, index) => key === String(index))) return Object.values(array);
  throw new Error(`its data is an object, and no list or typed array; give ${FORMS}`);
}

/** Whether the array of a tensor of this type has held bit patterns or packed elements. */
function isEncoded(type: Tensor.Type, items: unknown[]): boolean {
  if (type !== "float16") return isOpaque(type);
  const mayBeBits = items.every((item) => item === Math.abs(item as number) >> 0);
  if (!mayBeBits || items.every((item) => item === 0)) return false;
  throw new Error(
    "its float16 data may be numbers or their bits, since engines differ in that; " +
      "write the numbers as a list",
  );
}

async function readArray(items: unknown[], own: Tensor.Type, dims: number[]): Promise<PlainTensor> {
  if (isEncoded(own, items)) {
    const tensor = zeros(own, dims);
    const data = tensor.data as Uint8Array;
    // Signed types may be packed in an Int8Array.
    const unit = items.some((item) => (item as number) < 0)
      ? "int8"
      : `uint${8 * data.BYTES_PER_ELEMENT}`;
    data.set((await readArray(items, unit as Tensor.Type, [data.length])).data as Uint8Array);
    return tensor;
  }
  // JSON.stringify refuses a BigInt, so programs have it write the digits as a string.
  const isDigits = (item: unknown) => own.endsWith("int64") && /^-?\d+$/.test(item as string);
  const elements = items.map((item, index) =>
    typeof item === "string" && isDigits(item) ? BigInt(item) : toElement(item, index, own),
  );
  return fromElements(elements, own, dims);
}

export async function readJson(bytes: Uint8Array, type: Tensor.Type): Promise<PlainTensor> {
  const parsed = parse(bytes);
  // transformers.js wraps its tensors, and onnxruntime's have only `cpuData`.
  const fields = isObject(parsed) ? ((parsed.ort_tensor ?? parsed) as Fields) : { data: parsed };
  const { cpuData, data = cpuData, shape, dims = shape } = fields;
  if (data === undefined) throw new Error(`it is an object without "data"; give ${FORMS}`);
  if (dims !== undefined && !(Array.isArray(dims) && dims.every((n) => n >= 0 && n % 1 === 0))) {
    throw new Error("its dims are not a list of whole numbers");
  }
  if (isObject(data)) {
    const items = itemsOfArray(data);
    const own = typeByName.get(fields.type)?.name ?? type;
    return convert(await readArray(items, own, dims ?? [items.length]), type);
  }
  const flat = flatten(data);
  const elements = flat.items.map((item, index) => toElement(item, index, type));
  return fromElements(elements, type, dims ?? flat.dims);
}

function elementText(element: Element, type?: Tensor.Type): string {
  if (type === "bool") return String(element !== 0);
  if (typeof element === "string") return JSON.stringify(element);
  if (Object.is(element, -0)) return "-0.0";
  return NON_FINITE.has(String(element)) ? `"${element}"` : String(element);
}

/** About how long a value's JSON is, by a sample of its elements. */
async function lengthOf(value: Value): Promise<number> {
  if (Array.isArray(value))
    return (await Promise.all(value.map(lengthOf))).reduce((a, b) => a + b, 0);
  if (!isTensor(value) || value.data.length === 0) return 0;
  const elements = await elementsOf(value);
  let sampled = 0;
  for (let i = 0; i < SAMPLES; i++) {
    // Steps of the golden ratio fall in with no row's length.
    const index = Math.floor(((i * 0.6180339887) % 1) * elements.length);
    sampled += elementText(elements[index], value.type).length + 1;
  }
  return (sampled / SAMPLES) * elements.length;
}

/** Throws at once if writing `value` would fail in the end. */
export async function checkFitsJson(value: Value): Promise<void> {
  const length = await lengthOf(value);
  if (length <= MAX_CHARACTERS) return;
  throw new Error(
    `it would take about ${Math.round(length / 2 ** 20)} MB as JSON, where a string has at most 512; ` +
      "write it to a .npy file",
  );
}

/** Integers keep all their digits. A sequence is a list, and a map an object. */
export async function jsonOf(value: Value): Promise<string> {
  if (value === null) return "null";
  if (isTensor(value)) {
    const elements = (await elementsOf(value)) as Element[];
    const pieces: string[] = [];
    for (let start = 0; start < elements.length; start += PIECE_ELEMENTS) {
      const piece = elements.slice(start, start + PIECE_ELEMENTS);
      pieces.push(Array.from(piece, (each) => elementText(each, value.type)).join());
    }
    return `{"type":"${value.type}","dims":[${value.dims}],"data":[${pieces}]}`;
  }
  if (Array.isArray(value)) return `[${await Promise.all(value.map(jsonOf))}]`;
  const entries = [...value].map(([key, item]) => `${elementText(`${key}`)}:${elementText(item)}`);
  return `{${entries}}`;
}
