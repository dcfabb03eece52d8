import { filled } from "./tensors.js";

/** Seeded random values, from Park and Miller's generator. Ranges include both ends. */
export function seeded(seed) {
  const modulus = 2 ** 31 - 1;
  let state = 1 + ((Math.imul(seed + 1, 0x9e3779b1) >>> 0) % (modulus - 1));
  const float = (low = 0, high = 1) => {
    state = (state * 48271) % modulus;
    return low + ((high - low) * state) / modulus;
  };
  const int = (low, high) => Math.floor(float(low, high + 1));
  return {
    float,
    int,
    pick: (choices) => choices[int(0, choices.length - 1)],
    floats: (dims, low = -1, high = 1) => filled("float32", dims, () => float(low, high)),
    ints: (type, dims, low, high) => filled(type, dims, () => int(low, high)),
  };
}
