// Feeding a decoder with a key-value cache. Runs in Node and in browsers.

/**
 * The feeds that append tokens to a cache.
 * @template {{ dims: readonly number[] }} T
 * @param {new (type: any, data: any, dims: number[]) => T} Tensor
 * @param {{ inputNames: readonly string[] }} session
 * @param {number[]} tokens
 * @param {Record<string, T>} cache
 * @returns {Record<string, T>}
 */
export function decoderFeeds(Tensor, { inputNames }, tokens, cache) {
  const past = Object.values(cache)[0]?.dims[2] ?? 0;
  const row = (/** @type {BigInt64Array} */ data) => new Tensor("int64", data, [1, data.length]);
  const positions = BigInt64Array.from(tokens, (_, index) => BigInt(past + index));
  return {
    input_ids: row(BigInt64Array.from(tokens, BigInt)),
    attention_mask: row(new BigInt64Array(past + tokens.length).fill(1n)),
    ...(inputNames.includes("position_ids") && { position_ids: row(positions) }),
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
 * @template {{ type: string, dims: readonly number[] }} T
 * @param {new (type: any, data: any, dims: number[]) => T} Tensor
 * @param {Record<string, T>} feeds
 * @returns {Record<string, T>}
 */
export function emptyCache(Tensor, feeds) {
  return Object.fromEntries(
    Object.entries(cacheOf(feeds)).map(([name, { type, dims }]) => {
      const empty = dims.map((size, axis) => (axis === 2 ? 0 : size));
      return [name, new Tensor(type, type === "float16" ? new Uint16Array() : [], empty)];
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
