// Timing two things in turn. A machine's speed drifts, so only ratios within a pair mean much.

/** @typedef {() => Promise<number>} Contender Does its work once, and gives the milliseconds. */

const WARM_UP_MS = 2000;
/** Shorter work is repeated up to this, well above the resolution of a browser's clock. */
const SAMPLE_MS = 10;
const LEAST_PAIRS = 5;

/** @param {number[]} values */
export function median(values) {
  const sorted = [...values].sort((a, b) => a - b);
  const middle = sorted.slice((sorted.length - 1) >> 1, (sorted.length >> 1) + 1);
  return middle.reduce((sum, value) => sum + value) / middle.length;
}

/** @param {number[]} values */
export function geometricMean(values) {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

/** @param {() => Promise<unknown>} work @returns {Contender} */
export function timed(work) {
  return async () => {
    const start = performance.now();
    await work();
    return performance.now() - start;
  };
}

/** @param {Contender} contender @param {number} duration @returns {Promise<number>} The mean. */
async function repeatFor(contender, duration) {
  const end = performance.now() + duration;
  let total = 0;
  let count = 0;
  do {
    total += await contender();
    count++;
  } while (performance.now() < end);
  return total / count;
}

/**
 * @param {Contender} first
 * @param {Contender} second
 * @param {{ seconds: number, threads: number }} settings
 * @returns {Promise<{ firstMs: number, secondMs: number, ratio: number, pairs: number }>}
 *   Medians: of each one's time, and of the second's time over the first's.
 */
export async function pair(first, second, { seconds, threads }) {
  /** @param {Contender} contender */
  async function sample(contender) {
    // Threads spin for a while after their work, on the cores that the next in turn needs.
    if (threads > 1) await new Promise((resolve) => setTimeout(resolve, 50));
    return repeatFor(contender, threads > 1 ? 10 * SAMPLE_MS : SAMPLE_MS);
  }

  await repeatFor(first, WARM_UP_MS);
  await repeatFor(second, WARM_UP_MS);
  const times = [];
  const end = performance.now() + 1000 * seconds;
  while (times.length < LEAST_PAIRS || performance.now() < end) {
    times.push({ first: await sample(first), second: await sample(second) });
  }
  return {
    firstMs: median(times.map((time) => time.first)),
    secondMs: median(times.map((time) => time.second)),
    ratio: median(times.map((time) => time.second / time.first)),
    pairs: times.length,
  };
}
