// Small decoders from onnxruntime-genai's model builder generate what native onnxruntime does.
// Their window is 8 tokens, and they run for 40.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { InferenceSession, Tensor } from "onnxlet";
import { builtDecoder } from "../../tools/models/built-decoders.js";
import { likeliestToken } from "../../tools/models/decoding.js";

/** Each model, and names in its file that show that the builder wrote what it is here for. */
const MODELS = {
  "gemma-q4": ["sliding_window_cache"],
  "gemma-4-bit-cache": ["sliding_window_cache", "kv_cache_bit_width"],
  "gpt-oss": ["sliding_window_cache", "MoE"],
  "gpt-oss-q4": ["sliding_window_cache", "QMoE"],
  "qwen3.5-moe": ["MoE", "MRotaryEmbedding", "LinearAttention"],
  "qwen3-webgpu": ["qk_norm_epsilon"],
};

/** Of each logit, relative to the step's largest. */
const TOLERANCE = 1e-3;

function tensors(described) {
  return Object.fromEntries(
    Object.entries(described).map(([name, { type, data, dims }]) => [
      name,
      new Tensor(type, data, dims),
    ]),
  );
}

function assertLogits(actual, expected, step) {
  const largest = Math.max(...expected.map(Math.abs));
  const last = actual.data.subarray(-expected.length);
  const error = Math.max(...expected.map((logit, i) => Math.abs(logit - last[i]))) / largest;
  assert.ok(error <= TOLERANCE, `the logits of step ${step} are off by ${error}`);
  assert.equal(likeliestToken(actual), expected.indexOf(Math.max(...expected)), `step ${step}`);
}

for (const [name, features] of Object.entries(MODELS)) {
  test(`${name} has ${features.join(", ")}`, () => {
    const file = readFileSync(join(builtDecoder(name), "model.onnx"));
    for (const feature of features) assert.ok(file.includes(feature), feature);
  });

  for (const graphOptimizationLevel of ["disabled", "all"]) {
    for (const kind of ["plain", "resident"]) {
      test(`${name} generates with a ${kind} cache at level ${graphOptimizationLevel}`, async (t) => {
        const folder = builtDecoder(name);
        const record = JSON.parse(readFileSync(join(folder, "generation.json"), "utf8"));
        const session = await InferenceSession.create(join(folder, "model.onnx"), {
          graphOptimizationLevel,
        });
        t.after(() => session.release());
        const options = kind === "resident" ? { resident: Object.values(record.presents) } : {};
        let cache = tensors(record.cache);
        assert.equal(record.steps.length, 24);
        for (const [step, { feeds, logits }] of record.steps.entries()) {
          const outputs = await session.run({ ...tensors(feeds), ...cache }, options);
          assertLogits(outputs.logits, logits, step);
          cache = Object.fromEntries(
            Object.entries(record.presents).map(([past, present]) => [past, outputs[present]]),
          );
        }
      });
    }
  }
}
