// A decoder as the hub exports them, with its key-value cache resident in the runtime.
import { type InferenceSession, Tensor } from "onnxlet";
import { elementsOf } from "../../js/tensor-io/convert.ts";
import { type PlainTensor, zeros } from "../../js/tensor-io/tensors.ts";
import { sequence } from "../models/text-model.ts";

type Input = InferenceSession.ValueMetadata;

const PAST = "past_key_values";
const presentOf = (past: string) => past.replace(PAST, "present");

function emptyCache(input: Input): PlainTensor {
  const [, heads, , width] = input.isTensor ? input.shape : [];
  if (!input.isTensor || typeof heads !== "number" || typeof width !== "number") {
    throw new Error(`input "${input.name}" is not of shape [batch,heads,length,width]`);
  }
  return zeros(input.type, [1, heads, 0, width]);
}

export class Decoder {
  readonly #session: InferenceSession;
  readonly #pastNames: string[];
  #cache = new Map<string, Tensor>();
  /** The tokens that the cache holds. */
  #tokens: number[] = [];

  constructor(session: InferenceSession) {
    this.#session = session;
    this.#pastNames = session.inputNames.filter((name) => name.startsWith(PAST));
    if (this.#pastNames.length === 0 || !session.outputNames.includes("logits")) {
      throw new Error(`it is no text decoder: it needs "${PAST}" inputs and a "logits" output`);
    }
  }

  get length(): number {
    return this.#tokens.length;
  }

  /** The part of `prompt` that is still to be read. The cache stays if the prompt continues it. */
  resume(prompt: number[]): number[] {
    const continues = this.#tokens.every((token, at) => token === prompt[at]);
    if (!continues || prompt.length === this.length) this.#clear();
    return prompt.slice(this.length);
  }

  /** Appends tokens, and gives the logits of the one after them. */
  async read(tokens: number[]): Promise<ArrayLike<number>> {
    const inputs = this.#session.inputMetadata;
    const feeds = Object.fromEntries(inputs.map((each) => [each.name, this.#feed(each, tokens)]));
    const options = { resident: this.#pastNames.map(presentOf), consume: [...this.#cache.keys()] };
    const outputs = await this.#session.run(feeds, options).catch((error) => {
      this.#clear();
      throw error;
    });
    this.#cache = new Map(this.#pastNames.map((name) => [name, outputs[presentOf(name)]]));
    this.#tokens.push(...tokens);
    const { type, dims, data } = outputs.logits;
    const width = dims[dims.length - 1];
    return (await elementsOf({ type, dims: [width], data: data.slice(-width) })) as Float32Array;
  }

  #feed(input: Input, tokens: number[]): PlainTensor {
    if (input.name.startsWith(PAST)) return this.#cache.get(input.name) ?? emptyCache(input);
    switch (input.name) {
      case "input_ids":
        return sequence(input, tokens);
      case "attention_mask":
        return sequence(input, Array(this.length + tokens.length).fill(1));
      case "position_ids":
        return sequence(
          input,
          tokens.map((_, at) => this.length + at),
        );
      case "use_cache_branch":
        return new Tensor("bool", [this.length > 0]);
      case "num_logits_to_keep":
        return new Tensor("int64", [1n], []);
      default:
        throw new Error(`it has the input "${input.name}", which this page cannot fill`);
    }
  }

  #clear(): void {
    for (const tensor of this.#cache.values()) tensor.dispose();
    this.#cache.clear();
    this.#tokens = [];
  }
}
