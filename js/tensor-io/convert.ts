// Between element types, with no silent change of a value but the rounding of floats.
import type { Tensor } from "onnxlet";
import { cast } from "./one-node.js";
import { type Element, infoOf, type PlainTensor, zeros } from "./tensors.js";

/** Whether a type's array holds bit patterns or packed elements, on some engine at least. */
export function isOpaque(type: Tensor.Type): boolean {
  const { bits } = infoOf(type);
  return type.includes("float") ? bits < 32 : bits > 0 && bits < 8;
}

export async function elementsOf(tensor: PlainTensor): Promise<ArrayLike<Element>> {
  return (isOpaque(tensor.type) ? await cast(tensor, "float32") : tensor).data;
}

/** The least value of an integer type, and the first past its greatest. */
function rangeOf(type: Tensor.Type): [number, number] {
  const { bits } = infoOf(type);
  if (type === "bool") return [0, 2];
  return type.startsWith("u") ? [0, 2 ** bits] : [-(2 ** (bits - 1)), 2 ** (bits - 1)];
}

/** Gives a function that converts an element, or gives undefined if the type cannot hold it. */
function converterTo(type: Tensor.Type): (element: Element) => Element | undefined {
  if (type === "string") return (element) => (typeof element === "string" ? element : undefined);
  if (/float|complex/.test(type)) {
    return (element) => (typeof element === "string" ? undefined : Number(element));
  }
  const [least, end] = rangeOf(type);
  const toInteger = type.endsWith("int64") ? BigInt : Number;
  return (element) => {
    const isWhole = typeof element === "bigint" || Number.isInteger(element);
    const number = element as number | bigint;
    return isWhole && number >= least && number < end ? toInteger(number) : undefined;
  };
}

export async function fromElements(
  elements: ArrayLike<Element>,
  type: Tensor.Type,
  dims: readonly number[],
): Promise<PlainTensor> {
  const tensor = zeros(isOpaque(type) ? "float64" : type, dims);
  const data = tensor.data as Element[];
  if (elements.length !== data.length) {
    throw new Error(`it has ${elements.length} values, but shape [${dims}] needs ${data.length}`);
  }
  const converted = converterTo(type);
  for (let index = 0; index < data.length; index++) {
    const element = converted(elements[index]);
    if (element === undefined) {
      const shown = typeof elements[index] === "string" ? "text" : elements[index];
      throw new Error(`element ${index} is ${shown}, which ${type} cannot hold exactly`);
    }
    data[index] = element;
  }
  return isOpaque(type) ? cast(tensor, type) : tensor;
}

export async function convert(tensor: PlainTensor, type: Tensor.Type): Promise<PlainTensor> {
  if (tensor.type === type) return tensor;
  if (tensor.type.startsWith("complex") !== type.startsWith("complex")) {
    throw new Error(`it holds ${tensor.type}, which cannot be converted to ${type}`);
  }
  return fromElements(await elementsOf(tensor), type, tensor.dims);
}
