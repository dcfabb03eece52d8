// When a model's outputs count as native onnxruntime's. Runs in Node and in browsers.
import { readCases, readValues, toFeeds } from "./cases.js";
import { speechDifference } from "./speech.js";

/** @import { PlainTensor, Read, Value } from "./cases.js" */

/** The error allowed in an output, as a share of its largest value. */
export const TOLERANCE = 1e-3;

/**
 * These round their activations to 8 or 16 bits, and one rounding that falls the other way moves
 * the outputs by more than the tolerance. Each has a bound on the relative error of a row of an
 * output: a token's embedding, or a picture's scores. README.md derives the bounds.
 * @type {Record<string, number>}
 */
const ROW_BOUNDS = {
  "minilm-int8": 0.35,
  "minilm-fp16": 2.5e-3,
  "minilm-q4": 2.5e-3,
  "minilm-q4f16": 2.5e-3,
  "resnet18-int8": 0.02,
  "smollm2-fp16": 0.015,
  "smollm2-q4f16": 0.015,
};
/** One token of this can be all wrong in onnxruntime itself, so a whole output counts as one row. */
const WHOLE_BOUNDS = new Map([["smollm2-int8", 0.33]]);
/** The bound for the sum of an item's rows, in which their errors partly cancel. */
const SUM_BOUND = 0.1;

const SPEECH = ["kokoro", "kokoro-int8"];

/** @typedef {(actual: PlainTensor, expected: PlainTensor) => string | undefined} Rule */

/** @type {Rule} */
function byLargestValue({ data: actual }, { data: expected }) {
  let largest = 0;
  let error = 0;
  for (let i = 0; i < expected.length; i++) {
    largest = Math.max(largest, Math.abs(expected[i]));
    error = Math.max(error, Math.abs(actual[i] - expected[i]));
  }
  if (error <= TOLERANCE * largest) return undefined;
  return `is off by ${error}, where its largest value is ${largest}`;
}

/**
 * One item of a batch as a vector. Tokens are summed, which gives a sentence's embedding.
 * @param {PlainTensor} tensor
 * @param {number} item
 */
function vectorOf({ data, dims }, item) {
  const length = data.length / (dims[0] ?? 1);
  const vector = new Float64Array(dims.at(-1) ?? 1);
  for (let i = 0; i < length; i++) vector[i % vector.length] += data[item * length + i];
  return vector;
}

/** @param {ArrayLike<number>} actual @param {ArrayLike<number>} expected */
function relativeError(actual, expected) {
  let [errors, values] = [0, 0];
  for (let i = 0; i < expected.length; i++) {
    errors += (actual[i] - expected[i]) ** 2;
    values += expected[i] ** 2;
  }
  return Math.sqrt(errors / values);
}

/** @param {number} bound @returns {Rule} */
function byRows(bound) {
  return (actual, expected) => {
    const width = expected.dims.at(-1) ?? 1;
    for (let row = 0; row * width < expected.data.length; row++) {
      const [ours, theirs] = [actual, expected].map(({ data }) =>
        data.slice(row * width, (row + 1) * width),
      );
      const error = relativeError(ours, theirs);
      if (!(error <= bound)) return `has a relative error of ${error} in row ${row}`;
    }
    for (let item = 0; item < (expected.dims[0] ?? 1); item++) {
      const error = relativeError(vectorOf(actual, item), vectorOf(expected, item));
      if (error > SUM_BOUND) return `has a relative error of ${error} in the sum of item ${item}`;
    }
    return undefined;
  };
}

/** @param {number} bound @returns {Rule} */
function byWhole(bound) {
  return (actual, expected) => {
    const error = relativeError(actual.data, expected.data);
    return error <= bound ? undefined : `has a relative error of ${error}`;
  };
}

/** @param {string} model @returns {Rule} */
function floatRuleOf(model) {
  const whole = WHOLE_BOUNDS.get(model);
  if (whole) return byWhole(whole);
  return model in ROW_BOUNDS ? byRows(ROW_BOUNDS[model]) : byLargestValue;
}

/** @type {Rule} */
function exactly({ data: actual }, { data: expected }) {
  const i = [...expected].findIndex((value, index) => value !== actual[index]);
  return i < 0 ? undefined : `has ${actual[i]} at ${i}, not ${expected[i]}`;
}

/** @param {Map<string | bigint, number>[]} maps @returns {PlainTensor} Keys count as its type. */
function mapsAsTensor(maps) {
  const keys = maps.map((map) => [...map.keys()].sort());
  const data = maps.flatMap((map, row) => keys[row]?.map((key) => map.get(key)));
  return { type: `maps of ${[...new Set(keys.map(String))]}`, dims: [maps.length], data };
}

/** float16 may come as its bits. @param {PlainTensor} tensor @returns {PlainTensor} */
function withNumbers(tensor) {
  if (tensor.type !== "float16" || !(tensor.data instanceof Uint16Array)) return tensor;
  const data = Float32Array.from(tensor.data, (bits) => {
    const [exponent, digits] = [(bits >> 10) & 31, bits & 1023];
    const size = exponent === 0 ? 2 * digits : exponent === 31 ? Number.NaN : 1024 + digits;
    return (bits >> 15 ? -size : size) * 2 ** (exponent - 25);
  });
  return { ...tensor, data };
}

/** @param {Value | undefined} actual @param {Value} expected @param {Rule} floatRule */
function difference(actual, expected, floatRule) {
  if (!actual) return "is missing";
  const ours = Array.isArray(actual) ? mapsAsTensor(actual) : actual;
  const theirs = Array.isArray(expected) ? mapsAsTensor(expected) : expected;
  const [form, expectedForm] = [ours, theirs].map(({ type, dims }) => `${type} [${dims}]`);
  if (form !== expectedForm) return `is ${form}, not ${expectedForm}`;
  const isFloat = theirs.type.startsWith("float") || Array.isArray(expected);
  return (isFloat ? floatRule : exactly)(withNumbers(ours), withNumbers(theirs));
}

/**
 * Throws unless every output agrees.
 * @param {string} model
 * @param {Record<string, any>} outputs
 * @param {Record<string, Value>} expected
 */
export function checkOutputs(model, outputs, expected) {
  const floatRule = floatRuleOf(model);
  for (const [name, value] of Object.entries(expected)) {
    const problem = SPEECH.includes(model)
      ? speechDifference(outputs[name].data, /** @type {PlainTensor} */ (value).data)
      : difference(outputs[name], value, floatRule);
    if (problem) throw new Error(`${model}: output "${name}" ${problem}`);
  }
}

/**
 * Runs all of a model's cases on one session, and throws unless they agree.
 * @param {string} model
 * @param {Read} read
 * @param {{ run(feeds: any): Promise<any> }} session
 * @param {new (type: any, data: any, dims: number[]) => unknown} Tensor
 * @returns {Promise<number>} How many cases there were.
 */
export async function checkCases(model, read, session, Tensor) {
  const cases = await readCases(read);
  for (const { inputs, outputs } of cases) {
    const feeds = toFeeds(Tensor, await readValues(read, inputs));
    checkOutputs(model, await session.run(feeds), await readValues(read, outputs));
  }
  return cases.length;
}
