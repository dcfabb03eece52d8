// How far the outputs of two runtimes agree, and why they do not.
import type { ModelInfo } from "onnxlet";
import { difference } from "../../js/tensor-io/difference.ts";
import { describe, isTensor, type Value, zeros } from "../../js/tensor-io/tensors.ts";

const RANDOM = /^(Random\w+|Bernoulli|Multinomial)$/;
/** Of an output's largest magnitude. Rounding, even of int8 activations, explains less than this. */
const LARGEST_ROUNDING = 0.1;

type Outputs = Record<string, Value>;

export interface Agreement {
  kind: "agree" | "random" | "disagree";
  text: string;
}

async function distance(a: Value, b: Value): Promise<number> {
  return (await difference(a, b, { rtol: 0, atol: Infinity })).largestError;
}

/** Undefined if rounding could explain the `error`. */
async function faultOf(ours: Value, theirs: Value, error: number): Promise<string | undefined> {
  if (describe(ours) !== describe(theirs)) {
    return `it is ${describe(ours)} in onnxlet, and ${describe(theirs)} in onnxruntime-web`;
  }
  if (error === Infinity) return "they differ in text, or in which elements are not finite";
  const magnitude = isTensor(ours) ? await distance(ours, zeros(ours.type, ours.dims)) : Infinity;
  if (error > LARGEST_ROUNDING * magnitude) return `they differ by up to ${error.toExponential(1)}`;
}

/** @param again Another run's outputs in onnxlet, which tell of chance that no operator names. */
export async function agreementOf(
  { operators }: Pick<ModelInfo, "operators">,
  ours: Outputs,
  again: Outputs,
  theirs: Outputs,
): Promise<Agreement> {
  const worst = { error: 0, name: "" };
  let fault: string | undefined;
  let varies = false;
  for (const [name, value] of Object.entries(ours)) {
    const error = await distance(value, theirs[name]);
    if (error > worst.error) Object.assign(worst, { error, name });
    const cause = await faultOf(value, theirs[name], error);
    if (cause) fault ??= `The two disagree on ${name}: ${cause}.`;
    varies ||= (await distance(value, again[name])) > 0;
  }
  if (worst.error === 0) return { kind: "agree", text: "The outputs are equal." };
  const drawing = new Set(operators.map(({ op }) => op).filter((op) => RANDOM.test(op)));
  if (varies || drawing.size > 0) {
    const where = drawing.size > 0 ? `, in ${[...drawing].join(" and ")}` : "";
    const text = `The outputs cannot be compared, since the model draws random numbers${where}.`;
    return { kind: "random", text };
  }
  if (fault) return { kind: "disagree", text: fault };
  const figure = worst.error.toExponential(1);
  const text = `The largest difference between outputs is ${figure}, in ${worst.name}.`;
  return { kind: "agree", text };
}
