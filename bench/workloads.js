// What is timed on onnxlet and onnxruntime-web.
import { readJson, toFeeds } from "../tools/models/cases.js";
import { cacheOf, decoderFeeds, emptyCache, likeliestToken } from "../tools/models/decoding.js";
import { timed } from "./pairing.js";

/**
 * @import { Read } from "../tools/models/cases.js"
 * @import { Contender } from "./pairing.js"
 * @typedef {Awaited<ReturnType<typeof import("./runtimes.js").open>>} Opened
 */

export const PAST_TOKENS = 64;
export const GENERATED_TOKENS = 16;
export const PROMPT_TOKENS = 128;

/** The start of a passage, as tokens and as text. @param {Read} read @param {number} count */
export async function prose(read, count) {
  /** @type {{ token: number, text: string }[]} */
  const pieces = (await readJson(read, "generation.json")).prose.slice(0, count);
  return {
    tokens: pieces.map(({ token }) => token),
    text: pieces.map(({ text }) => text).join(""),
  };
}

/** The model's first case. @param {Opened} opened @returns {Contender} */
export function oneRun({ session, feeds }) {
  return timed(() => session.run(feeds));
}

/** A decoder's prompt, on an empty cache. @param {Opened} opened @param {number[]} tokens */
export function prompt({ session, feeds, Tensor }, tokens) {
  const promptFeeds = decoderFeeds(Tensor, tokens, emptyCache(Tensor, feeds));
  return timed(() => session.run(promptFeeds));
}

/**
 * The time per token of greedy generation with a resident cache, from the first case on.
 * @param {Opened} opened
 * @returns {Contender}
 */
export function residentTokens({ session, feeds, Tensor }) {
  const resident = session.outputNames.filter((/** @type {string} */ name) => name !== "logits");
  const dispose = (/** @type {Record<string, any>} */ cache) => {
    for (const tensor of Object.values(cache)) tensor.dispose();
  };
  return async () => {
    let outputs = await session.run(feeds, { resident });
    const start = performance.now();
    for (let step = 0; step < GENERATED_TOKENS; step++) {
      const cache = cacheOf(outputs);
      const next = decoderFeeds(Tensor, [likeliestToken(outputs.logits)], cache);
      outputs = await session.run(next, { resident });
      dispose(cache);
    }
    const elapsed = performance.now() - start;
    dispose(cacheOf(outputs));
    return elapsed / GENERATED_TOKENS;
  };
}

/**
 * The first case with every input repeated or cut to one shape.
 * @param {Opened} opened
 * @param {number[]} dims
 */
export function resized({ session, feeds, Tensor }, dims) {
  const length = dims.reduce((product, size) => product * size);
  const inputs = Object.entries(feeds).map(([name, { type, data }]) => {
    const repeated = data.constructor.from({ length }, (/** @type {unknown} */ _, i = 0) => {
      return data[i % data.length];
    });
    return [name, { type, dims, data: repeated }];
  });
  const resizedFeeds = toFeeds(Tensor, Object.fromEntries(inputs));
  return timed(() => session.run(resizedFeeds));
}
