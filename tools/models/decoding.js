// Feeding a decoder with a key-value cache. Runs in Node and in browsers.

/**
 * The feeds that append tokens to a cache.
 * @template {{ dims: readonly number[] }} T
 * @param {new (type: any, data: any, dims: number[]) => T} Tensor
 * @param {number[]} tokens
 * @param {Record<string, T>} cache
 * @returns {Record<string, T>}
 */
export function decoderFeeds(Tensor, tokens, cache) {
  const length = (Object.values(cache)[0]?.dims[2] ?? 0) + tokens.length;
  return {
    input_ids: new Tensor("int64", BigInt64Array.from(tokens, BigInt), [1, tokens.length]),
    attention_mask: new Tensor("int64", new BigInt64Array(length).fill(1n), [1, length]),
    ...cache,
  };
}

/**
 * The cache among a step's feeds or outputs, named as the next step takes it.
 * @template T
 * @param {Record<string, T>} values
 * @returns {Record<string, T>}
 */
export function cacheOf(values) {
  return Object.fromEntries(
    Object.entries(values)
      .map(([name, value]) => [name.replace("present", "past_key_values"), value])
      .filter(([name]) => String(name).startsWith("past_key_values")),
  );
}

/**
 * A cache like that among `feeds`, with no tokens in it.
 * @template {{ dims: readonly number[] }} T
 * @param {new (type: any, data: any, dims: number[]) => T} Tensor
 * @param {Record<string, T>} feeds
 * @returns {Record<string, T>}
 */
export function emptyCache(Tensor, feeds) {
  return Object.fromEntries(
    Object.entries(cacheOf(feeds)).map(([name, { dims }]) => {
      const empty = dims.map((size, axis) => (axis === 2 ? 0 : size));
      return [name, new Tensor("float32", new Float32Array(0), empty)];
    }),
  );
}

/** @param {{ dims: readonly number[], data: any }} logits @returns {number} */
export function likeliestToken({ dims, data }) {
  const last = data.subarray(-(dims[2] ?? 0));
  let best = 0;
  for (let token = 1; token < last.length; token++) if (last[token] > last[best]) best = token;
  return best;
}
