import assert from "node:assert/strict";
import { test } from "node:test";
import { model, node } from "../../support/model.js";
import { seeded } from "../../support/random.js";
import { runOnce } from "../../support/run.js";
import { tensor } from "../../support/tensors.js";
import { assertAsOnCpu } from "../agreement.js";

const random = seeded(3);
const CELLS = [
  ["RNN", 1, {}],
  ["GRU", 3, {}],
  ["GRU", 3, { linear_before_reset: 1 }],
  ["LSTM", 4, {}],
];

function layer(gates, hidden, steps, attrs) {
  const bound = hidden ** -0.5;
  return {
    inputs: [
      random.floats([steps, 2, 5]),
      random.floats([2, gates * hidden, 5]),
      random.floats([2, gates * hidden, hidden], -bound, bound),
      random.floats([2, 2 * gates * hidden]),
      tensor("int32", [steps, steps - 1]),
      random.floats([2, 2, hidden]),
    ],
    attrs: { hidden_size: hidden, direction: "bidirectional", ...attrs },
    outputs: gates === 4 ? 3 : 2,
  };
}

for (const [type, gates, attrs] of CELLS) {
  test(`${type} ${JSON.stringify(attrs)} takes layers around a workgroup's size`, async () => {
    for (const hidden of [1, 16, 17, 255, 256, 257]) {
      const [{ kernel }] = await assertAsOnCpu(type, layer(gates, hidden, 4, attrs));
      assert.equal(kernel, hidden > 256 ? "recurrent by steps" : "recurrent");
    }
  });
}

test("a long sequence goes on from one dispatch to the next", async () => {
  await assertAsOnCpu("GRU", layer(3, 8, 1700, {}));
  await assertAsOnCpu("LSTM", layer(4, 130, 500, {}));
});

test("a wrong length that only the GPU has is reported", async () => {
  const [x, w, r] = layer(1, 4, 3, {}).inputs;
  const feeds = { x, half: tensor("int32", [1, 2]) };
  const bytes = model({
    nodes: [
      node("Add", ["half", "half"], ["lengths"]),
      node("RNN", ["x", "w", "r", "", "lengths"], ["y"], { direction: "bidirectional" }),
    ],
    inputs: feeds,
    initializers: { w, r },
    outputs: ["y"],
  });
  await assert.rejects(
    runOnce(bytes, feeds, { executionProviders: ["webgpu"] }),
    /sequence_lens has 4, but the sequences have 3 steps/,
  );
});
