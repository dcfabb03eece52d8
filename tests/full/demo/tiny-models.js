// Text models that take no time, as files to choose. They have MiniLM's tokenizer.
import { readFileSync } from "node:fs";
import { filled, model, node } from "../../support/index.js";
import { hubFiles } from "./hub.js";
import { file } from "./site.js";

const paths = hubFiles("Xenova/all-MiniLM-L6-v2", ["tokenizer.json", "tokenizer_config.json"]);
const [tokenizer, config] = Object.entries(paths).map(([name, path]) =>
  file(name, readFileSync(path)),
);
const { vocab } = JSON.parse(tokenizer.buffer).model;
const VOCABULARY = Object.keys(vocab).length;

/** "cat" and "train" each have a direction of their own. */
const counts = (at) => Number(at === 2 * vocab.cat || at === 2 * vocab.train + 1);
const encoder = model({
  inputs: { input_ids: "int64[1,n]" },
  initializers: {
    table: filled("float32", [VOCABULARY, 2], (at) => counts(at) + 1e-3),
    w: filled("float32", [2, 2], (at) => (at % 3 ? 0 : 1)),
  },
  nodes: [node("Gather", "table, input_ids", "rows"), node("MatMul", "rows, w", "states")],
  outputs: ["states"],
});

/** It says "yes" whatever it is asked, and never ends. */
const decoder = model({
  inputs: { input_ids: "int64[1,n]", "past_key_values.0.key": "float32[1,1,past,2]" },
  initializers: {
    table: filled("float32", [VOCABULARY, 1], () => 100),
    w: filled("float32", [1, vocab.yes + 1], (at) => Number(at === vocab.yes)),
  },
  nodes: [
    node("Gather", "table, input_ids", "rows"),
    node("MatMul", "rows, w", "logits"),
    node("Identity", "past_key_values.0.key", "present.0.key"),
  ],
  outputs: ["logits", "present.0.key"],
});
const template = JSON.stringify({ chat_template: "{{ messages[0].content }}" });

export const encoderFiles = [file("encoder.onnx", encoder), tokenizer, config];
export const decoderFiles = [
  file("decoder.onnx", decoder),
  tokenizer,
  file("tokenizer_config.json", template),
];
