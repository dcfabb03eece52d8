// Text as a unit vector, by a sentence-transformers model.
import type { Tensor } from "onnxlet";
import { elementsOf } from "../../js/tensor-io/convert.ts";
import { sequence, type TextModel } from "../models/text-model.ts";

/** What MiniLM was made for. */
const MOST_TOKENS = 256;

export async function embed({ session, tokenizer }: TextModel, text: string): Promise<number[]> {
  const { ids } = tokenizer.encode(text);
  // The closing token stays.
  ids.splice(MOST_TOKENS - 1, ids.length - MOST_TOKENS);
  const known = new Map([
    ["input_ids", ids],
    ["attention_mask", ids.map(() => 1)],
    ["token_type_ids", ids.map(() => 0)],
  ]);
  const feeds: Record<string, Tensor> = {};
  for (const input of session.inputMetadata) {
    const values = known.get(input.name);
    if (!values) throw new Error(`it is no text encoder: it has the input "${input.name}"`);
    feeds[input.name] = sequence(input, values);
  }
  const outputs = await session.run(feeds);
  const states = outputs.sentence_embedding ?? outputs[session.outputNames[0]];
  const elements = (await elementsOf(states)) as ArrayLike<number>;
  // The sum over tokens has the direction of their mean.
  const sum = new Array<number>(states.dims.at(-1) ?? 1).fill(0);
  for (let at = 0; at < elements.length; at++) sum[at % sum.length] += elements[at];
  const length = Math.hypot(...sum);
  return sum.map((value) => value / length);
}
