// Reads and runs the cases that case_format.py writes. It needs nothing of Node, and takes the
// library as a parameter, so it serves browsers and onnxruntime-web too.
import { mismatch } from "./compare.js";
import { elementTypes } from "./element-types.js";

export const OPTIMIZATION_LEVELS = ["disabled", "all"];

export function parseCases(text) {
  return text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

/** A stored value as the public API has it. `wrap` makes each tensor. */
export function decodeValue(value, wrap = (type, data, dims) => ({ type, data, dims })) {
  if (value === null) return null;
  if (Array.isArray(value)) return value.map((item) => decodeValue(item, wrap));
  if (value.keys) {
    const items = decodeValue(value.values).data;
    return new Map(Array.from(decodeValue(value.keys).data, (key, index) => [key, items[index]]));
  }
  const { type, data, dims } = value;
  if (type === "string") return wrap(type, [...data], dims);
  return wrap(type, new elementTypes[type].array(bytesOf(data).buffer), dims);
}

/** The first way in which outputs differ from the stored ones, or undefined. */
export function outputMismatch(actual, stored, tolerance) {
  for (const [name, value] of Object.entries(stored)) {
    const found = mismatch(actual[name], decodeValue(value), tolerance);
    if (found) return `output "${name}" ${found}`;
  }
  return undefined;
}

/**
 * Runs a case. The data sets go through one session twice, since a later run reuses what an
 * earlier one left. Gives undefined, or the failure: `code` is "MISMATCH" or that of the error.
 */
export async function runCase({ InferenceSession, Tensor }, testCase, options = {}) {
  const { model, dataSets, tolerance } = testCase;
  const wrap = (type, data, dims) => new Tensor(type, data, dims);
  let session;
  try {
    session = await InferenceSession.create(bytesOf(model), options);
    for (const [run, { inputs, outputs }] of [...dataSets, ...dataSets].entries()) {
      const feeds = Object.entries(inputs).map(([name, value]) => [name, decodeValue(value, wrap)]);
      const results = await session.run(Object.fromEntries(feeds));
      const found = outputMismatch(results, outputs, tolerance);
      if (found) return { code: "MISMATCH", message: run ? `in run ${run + 1}, ${found}` : found };
    }
    return undefined;
  } catch (error) {
    return { code: error.code ?? error.name ?? "ERROR", message: error.message ?? String(error) };
  } finally {
    await session?.release();
  }
}

/** The cases that fail, each as `{ name, note, code, message }`. */
export async function failuresOf(library, cases, options = {}) {
  const failures = [];
  for (const testCase of cases) {
    const failure = await runCase(library, testCase, options);
    if (failure) failures.push({ name: testCase.name, note: testCase.note, ...failure });
  }
  return failures;
}

export function describeFailure({ name, note, code, message }) {
  return `${name}: ${code}: ${message}${note ? ` | ${note}` : ""}`.replace(/\s*\n\s*/g, " ");
}
