// Runs small models in every way that must give the same answer.
import assert from "node:assert/strict";
import { OPTIMIZATION_LEVELS } from "./cases.js";
import { ARITHMETIC, mismatch } from "./compare.js";
import { library } from "./library.js";
import { model, node } from "./model.js";

/** Runs a model once, and gives its outputs by name. */
export async function runOnce(bytes, feeds = {}, options = {}) {
  const session = await library.InferenceSession.create(bytes, options);
  try {
    return await session.run(feeds);
  } finally {
    await session.release();
  }
}

/** Gives what the first way gives or throws, after checking that the others do the same. */
async function agreed(ways, tolerance) {
  const outcomes = [];
  for (const [way, bytes, feeds] of ways) {
    for (const level of OPTIMIZATION_LEVELS) {
      const running = runOnce(bytes, feeds, { graphOptimizationLevel: level });
      const [outcome] = await Promise.allSettled([running]);
      outcomes.push({ way: `${way} and optimization "${level}"`, ...outcome });
    }
  }
  const [first, ...others] = outcomes;
  for (const { way, status, value, reason } of others) {
    const cause = reason ?? first.reason;
    assert.equal(status, first.status, `${first.status} at first, ${status} ${way}: ${cause}`);
    if (reason && !reason.code) throw reason;
    for (const [name, expected] of Object.entries(first.value ?? {})) {
      const found = mismatch(value[name], expected, tolerance);
      if (found) assert.fail(`${way}, output "${name}" ${found}`);
    }
  }
  if (first.reason) throw first.reason;
  return first.value;
}

/** Runs a model with the optimizer off and on, and gives its outputs by name. */
export function runModel(bytes, feeds = {}, tolerance = ARITHMETIC) {
  return agreed([["with the same feeds", bytes, feeds]], tolerance);
}

/**
 * Runs nodes with the optimizer off and on, and with all `inputs` fed, only the first, and none:
 * the rest are constants. Takes what `model` takes, and gives the outputs by name.
 */
export function runGraph({ inputs = {}, initializers = {}, tolerance = ARITHMETIC, ...parts }) {
  const all = Object.entries(inputs);
  const ways = [...new Set([all.length, Math.min(all.length, 1), 0])].map((count) => {
    const isFed = ([, value], index) => index < count || !value.dims;
    const feeds = Object.fromEntries(all.filter(isFed));
    const constants = Object.fromEntries(all.filter(([name]) => !(name in feeds)));
    const bytes = model({
      ...parts,
      inputs: feeds,
      initializers: { ...initializers, ...constants },
    });
    return [`with ${count} of the inputs fed`, bytes, feeds];
  });
  return agreed(ways, tolerance);
}

/**
 * Runs one operator as `runGraph` does. An input that is null is left out. `opset` is that of the
 * operator's domain. Gives the output, or a list of them if `outputs` says how many there are.
 */
export async function runOp(type, { opset, inputs = [], attrs, outputs, tolerance }) {
  const names = inputs.map((value, index) => (value ? `x${index}` : ""));
  const results = Array.from({ length: outputs ?? 1 }, (_, index) => `y${index}`);
  const only = node(type, names, results, attrs);
  const values = await runGraph({
    opset: opset === undefined ? {} : { [only.domain]: opset },
    nodes: [only],
    inputs: Object.fromEntries(names.map((name, i) => [name, inputs[i]]).filter(([name]) => name)),
    outputs: results,
    tolerance,
  });
  return outputs === undefined ? values.y0 : results.map((name) => values[name]);
}
