// Code that runs a model. Names from the model appear only within string literals.
import {
  bytesOf,
  type Element,
  infoOf,
  isTensor,
  type PlainTensor,
  type Value,
} from "../../js/tensor-io/tensors.ts";
import type { Wish } from "./feeds.ts";
import type { Model } from "./open.ts";

/** The most elements that are written out for one tensor. */
const LONGEST_LIST = 4096;

/** Safe within a script element too, and with nothing that reorders the text around it. */
function literal(text: string): string {
  const escaped = (letter: string) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(text).replace(/[<\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, escaped);
}

function key(name: string): string {
  // Unless computed, this key would set the object's prototype.
  return name === "__proto__" ? `[${literal(name)}]` : literal(name);
}

function elementCode(element: Element, isSingle = false): string {
  if (typeof element === "string") return literal(element);
  if (typeof element === "bigint") return `${element}n`;
  if (Object.is(element, -0)) return "-0";
  const short = Number(element.toPrecision(7));
  return `${isSingle && Math.fround(short) === element ? short : element}`;
}

/** Floats of 16 bits are given as their bits, which every engine takes. */
function dataOf(tensor: PlainTensor): ArrayLike<Element> & Iterable<Element> {
  if (tensor.type === "string") return tensor.data;
  return new (infoOf(tensor.type).array)(bytesOf(tensor).slice().buffer);
}

/** @param standIn The comment for values that are not written out. */
function tensorCode(tensor: PlainTensor, isGiven: boolean, standIn: string): string {
  const { type, dims } = tensor;
  const data = dataOf(tensor);
  const array = type === "string" ? "Array" : infoOf(type).array.name;
  const code = (element: Element) => elementCode(element, array === "Float32Array");
  const made = (elements: string) => `new Tensor("${type}", ${elements}, [${dims.join(", ")}])`;
  const blank = `new ${array}(${data.length})`;
  if (data.length === 0) return made(blank);
  const filled = `${blank}.fill(${code(data[0])})`;
  if (Array.prototype.every.call(data, (each) => Object.is(each, data[0]))) return made(filled);
  if (!isGiven || data.length > LONGEST_LIST) return `/* ${standIn} */ ${made(filled)}`;
  return made(`${array}.from([${Array.from(data, code).join(", ")}])`);
}

function valueCode(value: Value, wish: Wish): string {
  if (value === null) return "null";
  if (Array.isArray(value)) return `[${value.map((item) => valueCode(item, wish)).join(", ")}]`;
  if (isTensor(value)) {
    const standIn = wish.file ? "A stand-in for your file's values:" : "A stand-in for your data:";
    return tensorCode(value, Boolean(wish.file || wish.values), standIn);
  }
  const entries = [...value].map(([at, item]) => `[${elementCode(at)}, ${elementCode(item)}]`);
  return `new Map([${entries.join(", ")}])`;
}

/** @param values What the `wishes` gave, by input. */
export function snippet(
  { file, info }: Model,
  wishes: Wish[],
  values: Map<string, Value>,
  isOnGpu: boolean,
): string {
  const options = isOnGpu ? ', { executionProviders: ["webgpu"] }' : "";
  const feeds = wishes.map((wish) => {
    const { name } = wish.input;
    return `  ${key(name)}: ${valueCode(values.get(name) ?? null, wish)},`;
  });
  return [
    'import { InferenceSession, Tensor } from "onnxlet";',
    "",
    ...(info.externalData.length > 0 ? ["// Keep the model's external data beside it."] : []),
    `const session = await InferenceSession.create(${literal(file.name)}${options});`,
    "const outputs = await session.run({",
    ...feeds,
    "});",
    "console.log(outputs);",
    "await session.release();",
  ].join("\n");
}
