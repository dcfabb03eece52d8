// Values from and to the bytes of a file, in the format that its name gives.
import type { ModelInfo } from "onnxlet";
import { convert } from "./convert.js";
import { checkFitsJson, jsonOf, readJson } from "./json.js";
import { readNpy, writeNpy } from "./npy.js";
import { readPb, writePb } from "./pb.js";
import { describe, isTensor, type PlainTensor, type Value } from "./tensors.js";

export const FORMATS = ["npy", "pb", "json"] as const;
export type Format = (typeof FORMATS)[number];
export type Port = ModelInfo["inputs"][number];

export function formatOf(file: string): Format {
  const format = FORMATS.find((each) => file.toLowerCase().endsWith(`.${each}`));
  if (!format)
    throw new Error(`the name of ${JSON.stringify(file)} must end in .npy, .pb or .json`);
  return format;
}

/** "tensor", "sequence", "map" or "optional". */
export function kindOf(port: Port): string {
  return port.isTensor ? "tensor" : (port.declared.match(/^\w+(?=<)/)?.[0] ?? "tensor");
}

/** As in "float32 [batch,3]". */
export function declaredType(port: Port): string {
  if (port.isTensor && port.shapeIsUnknown) return `${port.type}, shape unknown`;
  return port.isTensor
    ? `${port.type} [${port.shape.map((dim) => `${dim}` || "?")}]`
    : port.declared;
}

/** A value for an input, in its element type. */
export async function readInput(bytes: Uint8Array, format: Format, input: Port): Promise<Value> {
  if (bytes.length === 0 && kindOf(input) === "tensor") throw new Error("it is empty");
  if (!input.isTensor) {
    if (format === "pb") return readPb(bytes, kindOf(input));
    throw new Error(`the input is of type ${input.declared}, which only a .pb file can hold`);
  }
  if (format === "json") return readJson(bytes, input.type);
  const tensor = format === "npy" ? readNpy(bytes) : await readPb(bytes, "tensor");
  return convert(tensor as PlainTensor, input.type);
}

export async function writeOutput(value: Value, format: Format, name: string): Promise<Uint8Array> {
  if (format === "json") {
    await checkFitsJson(value);
    return new TextEncoder().encode(`${await jsonOf(value)}\n`);
  }
  if (!isTensor(value)) throw new Error(`it is a ${describe(value)}, which needs a .json file`);
  return format === "npy" ? writeNpy(value) : writePb(value, name);
}
