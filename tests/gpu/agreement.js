// Holds shaders against the CPU's kernels.
import assert from "node:assert/strict";
import { ARITHMETIC, mismatch } from "../support/compare.js";
import { library } from "../support/library.js";
import { model, node } from "../support/model.js";
import { runOnce } from "../support/run.js";

/**
 * Runs a model on both devices, checks that they agree and that every node ran on the GPU, and
 * gives the profile's nodes.
 */
export async function assertModelAsOnCpu(
  bytes,
  feeds,
  { tolerance = ARITHMETIC, note = "", ...options } = {},
) {
  const expected = await runOnce(bytes, feeds, { executionProviders: ["wasm"] });
  const session = await library.InferenceSession.create(bytes, {
    executionProviders: ["webgpu"],
    ...options,
  });
  try {
    // A profile holds on to buffers that a run uses again, so the outputs are a run's.
    const outputs = await session.run(feeds);
    const { nodes } = await session.profile(feeds);
    const strays = nodes.filter(({ device }) => device !== "webgpu");
    assert.deepEqual(
      strays.map(({ op, reason }) => `${op}: ${reason}`),
      [],
      note,
    );
    for (const [name, value] of Object.entries(expected)) {
      const found = mismatch(outputs[name], value, tolerance);
      if (found) assert.fail(`${note}: output "${name}" ${found}`);
    }
    return nodes;
  } finally {
    await session.release();
  }
}

/** The same for one operator. The first `fed` inputs are fed, and the others are constants. */
export function assertAsOnCpu(type, { opset, inputs, attrs, outputs = 1, fed = 1, tolerance }) {
  const names = inputs.map((value, index) => (value ? `x${index}` : ""));
  const entries = names.map((name, index) => [name, inputs[index]]);
  const given = (list) => Object.fromEntries(list.filter(([name]) => name));
  const results = Array.from({ length: outputs }, (_, index) => `y${index}`);
  const only = node(type, names, results, attrs);
  const feeds = given(entries.slice(0, fed));
  const bytes = model({
    opset: opset === undefined ? {} : { [only.domain]: opset },
    nodes: [only],
    inputs: feeds,
    initializers: given(entries.slice(fed)),
    outputs: results,
  });
  const note = `${type} ${JSON.stringify(attrs ?? {})} on ${inputs.map((x) => `[${x?.dims ?? ""}]`)}`;
  return assertModelAsOnCpu(bytes, feeds, { tolerance, note });
}
