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
/** These are not timed. They bring a cache that was made up to where a generation has it. */
const LEADING_TOKENS = 3;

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
  const promptFeeds = decoderFeeds(Tensor, session, tokens, emptyCache(Tensor, feeds));
  return timed(() => session.run(promptFeeds));
}

/** The first case's cache, with its rows repeated or cut. @param {Opened} opened @param {number} length */
function cacheOfLength({ feeds, Tensor }, length) {
  const entries = Object.entries(cacheOf(feeds)).map(([name, { type, data, dims }]) => {
    const [, heads, rows, depth] = dims;
    const [given, wanted] = [rows * depth, length * depth];
    const repeated = new data.constructor(heads * wanted);
    for (let i = 0; i < repeated.length; i++) {
      repeated[i] = data[Math.floor(i / wanted) * given + ((i % wanted) % given)];
    }
    return [name, new Tensor(type, repeated, [1, heads, length, depth])];
  });
  return Object.fromEntries(entries);
}

/**
 * One token of greedy generation after `length` others, or a few more. Each cache is fed back as
 * transformers.js does it: as it comes, and disposed only if it is in a GPU buffer.
 * @param {Opened} opened
 * @param {number} length
 * @returns {Contender}
 */
export function nextToken(opened, length) {
  const { session, Tensor } = opened;
  const start = cacheOfLength(opened, length - LEADING_TOKENS);
  let [cache, token, left] = [start, 1, 0];
  const moveOn = (/** @type {Record<string, any>} */ next) => {
    for (const old of Object.values(cache)) if (old.location === "gpu-buffer") old.dispose();
    cache = next;
  };
  const step = timed(async () => {
    const outputs = await session.run(decoderFeeds(Tensor, session, [token], cache));
    token = likeliestToken(outputs.logits);
    moveOn(cacheOf(outputs));
  });
  return async () => {
    if (left === 0) {
      moveOn(start);
      for (let count = 0; count < LEADING_TOKENS; count++) await step();
      left = GENERATED_TOKENS;
    }
    left--;
    return step();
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
