// Code that runs a model. Names from the model appear only within string literals.
import { kindOf, type Port } from "../../js/tensor-io/files.ts";
import { infoOf } from "../../js/tensor-io/tensors.ts";
import type { Model } from "./open.ts";

/** Safe within a script element too, and with nothing that reorders the text around it. */
function literal(text: string): string {
  const escaped = (letter: string) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(text).replace(/[<\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, escaped);
}

function key(name: string): string {
  // Unless computed, this key would set the object's prototype.
  return name === "__proto__" ? `[${literal(name)}]` : literal(name);
}

function placeholder(input: Port, dims: readonly number[]): string {
  if (!input.isTensor) return { sequence: "[]", map: "new Map()" }[kindOf(input)] ?? "null";
  const { type } = input;
  const size = dims.reduce((product, dim) => product * dim, 1);
  const tensor = (data: string) => `new Tensor("${type}", ${data}, [${dims.join(", ")}])`;
  if (type === "string") return tensor(`Array(${size}).fill("")`);
  const { array, bits } = infoOf(type);
  const length = Math.ceil((size * bits) / 8 / array.BYTES_PER_ELEMENT);
  const ones = type.endsWith("int64") ? ".fill(1n)" : /int|bool/.test(type) ? ".fill(1)" : "";
  return tensor(`new ${array.name}(${length})${ones}`);
}

/** @param shapes By input. */
export function snippet(
  { file, info }: Model,
  shapes: Map<string, readonly number[]>,
  isOnGpu: boolean,
): string {
  const options = isOnGpu ? ', { executionProviders: ["webgpu"] }' : "";
  const feeds = info.inputs.map(
    (input) => `  ${key(input.name)}: ${placeholder(input, shapes.get(input.name) ?? [])},`,
  );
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
