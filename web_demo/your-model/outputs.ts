// A run's outputs, as the page shows and saves them.
import { elementsOf } from "../../js/tensor-io/convert.ts";
import { writeOutput } from "../../js/tensor-io/files.ts";
import { describe, type Element, isTensor, type Value } from "../../js/tensor-io/tensors.ts";

const SHOWN_ELEMENTS = 5;

export interface Output {
  name: string;
  description: string;
  preview: string;
  file: File;
}

function shown(element: Element): string {
  if (typeof element === "string") return JSON.stringify(element.slice(0, 40));
  const isFraction = typeof element === "number" && !Number.isInteger(element);
  return `${isFraction ? Number(element.toPrecision(4)) : element}`;
}

export async function previewOf(value: Value): Promise<string> {
  if (!isTensor(value)) return "";
  const elements = await elementsOf(value);
  const length = Math.min(elements.length, SHOWN_ELEMENTS);
  const first = Array.from({ length }, (_, at) => shown(elements[at]));
  return [...first, ...(elements.length > length ? ["…"] : [])].join(", ");
}

export async function presentOutput(name: string, value: Value): Promise<Output> {
  const format = isTensor(value) && value.type !== "string" ? "npy" : "json";
  const bytes = (await writeOutput(value, format, name)) as Uint8Array<ArrayBuffer>;
  const file = new File([bytes], `${name.replace(/[^\w.-]+/g, "_")}.${format}`);
  return { name, description: describe(value), preview: await previewOf(value), file };
}
