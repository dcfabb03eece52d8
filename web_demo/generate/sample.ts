const CANDIDATES = 40;

/** Draws one of the likeliest tokens. At temperature 0 it is the likeliest of all. */
export function sample(logits: ArrayLike<number>, temperature: number): number {
  // By falling logit.
  const best = [0];
  for (let token = 1; token < logits.length; token++) {
    if (best.length === CANDIDATES && !(logits[token] > logits[best[CANDIDATES - 1]])) continue;
    best.splice(best.findLastIndex((other) => logits[other] >= logits[token]) + 1, 0, token);
    if (best.length > CANDIDATES) best.pop();
  }
  if (temperature === 0) return best[0];
  const weights = best.map((token) => Math.exp((logits[token] - logits[best[0]]) / temperature));
  let left = Math.random() * weights.reduce((sum, weight) => sum + weight);
  for (const [rank, weight] of weights.entries()) {
    left -= weight;
    if (left < 0) return best[rank];
  }
  return best[0];
}
