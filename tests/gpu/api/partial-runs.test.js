// Fetches, fed initializers and a profile's ranges on the GPU.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertTensor, f32, model, node } from "../../support/index.js";
import { sessionOf, Tensor, watchCalls } from "./dawn.js";

const AS_WRITTEN = { graphOptimizationLevel: "disabled" };

/** v1 is the root of x - k, and each later value is the last one negated. */
const chain = (length, outputs) =>
  model({
    inputs: { x: "float32[n]", k: "float32[1]" },
    initializers: { k: f32([1]) },
    nodes: [
      node("Sub", "x, k", "v0"),
      node("Sqrt", "v0", "v1"),
      ...Array.from({ length }, (_, i) => node("Neg", `v${i + 1}`, `v${i + 2}`)),
    ],
    outputs,
  });

test("only what is fetched is dispatched", async (t) => {
  const session = await sessionOf(t, chain(3, ["v4"]), { ...AS_WRITTEN, extraOutputs: ["v1"] });
  const { calls } = watchCalls(t);
  assertTensor((await session.run({ x: f32([5, 10]) }, ["v1"])).v1, f32([2, 3]));
  assert.equal(calls.dispatchWorkgroups, 2);
  assertTensor((await session.run({ x: f32([5, 8]), k: f32([4]) }, ["v4"])).v4, f32([-1, -2]));
  assert.equal(calls.dispatchWorkgroups, 2 + 5);
});

test("a profile has every node's range, also if they are read back in several turns", async (t) => {
  const session = await sessionOf(t, chain(8, ["v9"]), AS_WRITTEN);
  for (const length of [4, 2 ** 22]) {
    const data = new Float32Array(length).fill(5);
    data.set([0, 10, Number.POSITIVE_INFINITY], length - 3);
    const { nodes } = await session.profile({ x: new Tensor(data, [length]) });
    const roots = Array.from({ length: 9 }, (_, i) => (i % 2 ? [-3, -2, 1, 1] : [2, 3, 1, 1]));
    const ranges = nodes.map(({ min, max, nans, infinities }) => [min, max, nans, infinities]);
    assert.deepEqual(ranges, [[-1, 9, 0, 1], ...roots]);
    assert.ok(nodes.every(({ device }) => device === "webgpu"));
  }
});
