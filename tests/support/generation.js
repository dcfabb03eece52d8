// Greedy text from a form of SmolLM2, against native onnxruntime's.
import assert from "node:assert/strict";
import { TOLERANCE } from "../../tools/models/agreement.js";
import { readCases, readJson, readValues, toFeeds } from "../../tools/models/cases.js";
import { cacheOf, decoderFeeds, emptyCache, likeliestToken } from "../../tools/models/decoding.js";

/** Those whose text does not hang on how activations are rounded to bytes. */
export const EXACT_DECODERS = ["smollm2-fp32", "smollm2-fp16", "smollm2-q4", "smollm2-q4f16"];

export const cachesOf = (session) => session.outputNames.filter((name) => name !== "logits");

/** A function that appends tokens to a cache that starts empty, and gives the likeliest next one. */
export async function startGeneration(Tensor, session, read, options) {
  const [{ inputs }] = await readCases(read);
  let cache = emptyCache(Tensor, toFeeds(Tensor, await readValues(read, inputs)));
  return async (tokens) => {
    const outputs = await session.run(decoderFeeds(Tensor, session, tokens, cache), options);
    for (const tensor of Object.values(cache)) tensor.dispose();
    cache = cacheOf(outputs);
    return likeliestToken(outputs.logits);
  };
}

export async function assertGreedyText(append, read, count) {
  const { prompt, steps } = await readJson(read, "generation.json");
  assert.ok(steps.length >= count);
  let tokens = prompt;
  for (const [index, { token, runnerUp, margin, largest }] of steps.slice(0, count).entries()) {
    const ours = await append(tokens);
    // Either of two logits may be off by the tolerance. Going on with onnxruntime's token keeps
    // the steps after such a tie comparable.
    const isNearTie = ours === runnerUp && margin <= 2 * TOLERANCE * largest;
    if (!isNearTie) assert.equal(ours, token, `token ${index}`);
    tokens = [token];
  }
}
