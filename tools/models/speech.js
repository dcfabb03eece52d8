// When two waveforms are the same speech. A vocoder's phases drift with the last bits of its pitch,
// so samples cannot be compared. Runs in Node and in browsers.

const FRAME = 512;
/** Where the bands of the spectrum begin, in bins of a frame. Each is about half an octave. */
const BANDS = [2, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256];
/** A tenth of a second at 24 kHz. */
const STRETCH = 2400;

const MOST_LENGTH_ERROR = 0.02;
const MOST_LOUDNESS_ERROR = 0.1;
const MOST_DECIBELS = 3;
const LEAST_LIKENESS = 0.95;

/** @param {ArrayLike<number>} values */
function rootMeanSquare(values) {
  return Math.sqrt(Array.from(values).reduce((sum, x) => sum + x * x, 0) / values.length);
}

/** The mean power in each band, in decibels. @param {Float32Array} samples */
function spectrum(samples) {
  const turns = Array.from({ length: FRAME }, (_, i) => (2 * Math.PI * i) / FRAME);
  const [cosines, sines] = [Float64Array.from(turns, Math.cos), Float64Array.from(turns, Math.sin)];
  return BANDS.slice(1).map((end, band) => {
    let power = 0;
    for (let start = 0; start + FRAME <= samples.length; start += FRAME / 2) {
      for (let bin = BANDS[band]; bin < end; bin++) {
        let [real, imaginary] = [0, 0];
        for (let i = 0; i < FRAME; i++) {
          const windowed = samples[start + i] * (1 - cosines[i]);
          real += windowed * cosines[(i * bin) % FRAME];
          imaginary += windowed * sines[(i * bin) % FRAME];
        }
        power += real * real + imaginary * imaginary;
      }
    }
    return 10 * Math.log10(power / samples.length);
  });
}

/** The cosine between the courses of two waveforms' loudness. @param {Float32Array[]} pair */
function likeness(...pair) {
  const count = Math.floor(pair[0].length / STRETCH);
  const [a, b] = pair.map((samples) => {
    const edge = (/** @type {number} */ i) => Math.floor((i * samples.length) / count);
    return Array.from({ length: count }, (_, i) =>
      rootMeanSquare(samples.subarray(edge(i), edge(i + 1))),
    );
  });
  return a.reduce((sum, x, i) => sum + x * b[i], 0) / (Math.hypot(...a) * Math.hypot(...b));
}

/**
 * @param {Float32Array} actual
 * @param {Float32Array} expected
 * @returns {string | undefined} How they differ.
 */
export function speechDifference(actual, expected) {
  if (Math.abs(actual.length / expected.length - 1) > MOST_LENGTH_ERROR) {
    return `has ${actual.length} samples, not about ${expected.length}`;
  }
  const loudness = rootMeanSquare(actual) / rootMeanSquare(expected);
  if (!(Math.abs(loudness - 1) <= MOST_LOUDNESS_ERROR)) return `is ${loudness} times as loud`;
  const wanted = spectrum(expected);
  for (const [band, level] of spectrum(actual).entries()) {
    const excess = level - wanted[band];
    if (Math.abs(excess) > MOST_DECIBELS) return `is off by ${excess} dB in band ${band}`;
  }
  const course = likeness(actual, expected);
  return course >= LEAST_LIKENESS ? undefined : `rises and falls with a cosine of ${course}`;
}
