// Tensors in JSON: nested lists, or { "dims": [...], "data": [...] }.
import type { Tensor } from "onnxlet";
import { elementsOf, fromElements } from "./convert.js";
import { type Element, isTensor, type PlainTensor, type Value } from "./tensors.js";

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
  const found = item === null ? "null" : Array.isArray(item) ? "a list" : "an object";
  throw new Error(`element ${index} is ${found}, and not a number, boolean or string`);
}

export function readJson(bytes: Uint8Array, type: Tensor.Type): Promise<PlainTensor> {
  const parsed = parse(bytes);
  const { data, shape, dims = shape } = (parsed ?? {}) as Record<string, unknown>;
  if (dims !== undefined && !(Array.isArray(dims) && dims.every((n) => n >= 0 && n % 1 === 0))) {
    throw new Error("its dims are not a list of whole numbers");
  }
  const flat = flatten(data ?? parsed);
  const elements = flat.items.map((item, index) => toElement(item, index, type));
  return fromElements(elements, type, dims ?? flat.dims);
}

function elementText(element: Element, type?: Tensor.Type): string {
  if (type === "bool") return String(element !== 0);
  if (typeof element === "string") return JSON.stringify(element);
  if (Object.is(element, -0)) return "-0.0";
  return NON_FINITE.has(String(element)) ? `"${element}"` : String(element);
}

/** Integers keep all their digits. A sequence is a list, and a map an object. */
export async function jsonOf(value: Value): Promise<string> {
  if (value === null) return "null";
  if (isTensor(value)) {
    const data = Array.from(await elementsOf(value), (each) => elementText(each, value.type));
    return `{"type":"${value.type}","dims":[${value.dims}],"data":[${data}]}`;
  }
  if (Array.isArray(value)) return `[${await Promise.all(value.map(jsonOf))}]`;
  const entries = [...value].map(([key, item]) => `${elementText(`${key}`)}:${elementText(item)}`);
  return `{${entries}}`;
}
