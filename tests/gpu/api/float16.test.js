// The activations of a float16 model take 16 bits where the device has shader-f16.
import assert from "node:assert/strict";
import { test } from "node:test";
import { filled, model, node, runOnce, seeded, valuesOf } from "../../support/index.js";
import { ownDevice, sessionOf, watchCalls } from "./dawn.js";

const random = seeded(18);
const halves = (dims, size = 1) => filled("float16", dims, () => random.int(-8, 8) * (size / 8));

function assertNear(actual, expected) {
  const [ours, theirs] = [valuesOf(actual), valuesOf(expected)];
  const largest = theirs.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  assert.ok(largest > 0 && Number.isFinite(largest));
  assert.ok(ours.every((value, i) => Math.abs(value - theirs[i]) <= 2 ** -8 * largest));
}

/** Checks two runs against the CPU, and gives the size of the largest buffer. */
async function largestBuffer(t, parts, feeds, options) {
  const bytes = model({ inputs: feeds, outputs: ["y"], ...parts });
  const expected = await runOnce(bytes, feeds, { executionProviders: ["wasm"] });
  const { live } = watchCalls(t);
  const session = await sessionOf(t, bytes, options);
  for (let run = 0; run < 2; run++) assertNear((await session.run(feeds)).y, expected.y);
  return Math.max(...Array.from(live, ({ size }) => size));
}

const twoLayers = (width, size) => ({
  initializers: { up: halves([8, width], size), down: halves([width, 8], 1 / size) },
  nodes: [
    node("MatMul", "x, up", "wide"),
    node("Relu", "wide", "active"),
    node("MatMul", "active, down", "y"),
  ],
});

for (const width of [512, 511]) {
  test(`${width} columns between two products take half the memory with the feature`, async (t) => {
    const [parts, feeds] = [twoLayers(width, 1), { x: halves([256, 8]) }];
    assert.equal(await largestBuffer(t, parts, feeds), 2 * 256 * 512);
    await ownDevice(t);
    assert.equal(await largestBuffer(t, parts, feeds), 4 * 256 * 512);
  });
}

test("without optimization, activations stay in float32", async (t) => {
  const options = { graphOptimizationLevel: "disabled" };
  const size = await largestBuffer(t, twoLayers(512, 1), { x: halves([256, 8]) }, options);
  assert.equal(size, 4 * 256 * 512);
});

test("convolutions, pools, gates and residuals read and write 16 bits", async (t) => {
  const parts = {
    initializers: {
      first: halves([32, 3, 3, 3]),
      w: halves([32, 1, 3, 3]),
      last: halves([2, 32, 1, 1]),
    },
    nodes: [
      node("Conv", "x, first", "a", { pads: [1, 1, 1, 1] }),
      node("Conv", "a, w", "b", { pads: [1, 1, 1, 1], group: 32 }),
      node("Add", "a, b", "sum"),
      node("GlobalAveragePool", "sum", "mean"),
      node("Sigmoid", "mean", "gate"),
      node("Mul", "sum, gate", "gated"),
      node("MaxPool", "gated", "pooled", { kernel_shape: [2, 2] }),
      node("Conv", "pooled, last", "y"),
    ],
  };
  assert.equal(await largestBuffer(t, parts, { x: halves([1, 3, 64, 64]) }), 2 * 32 * 64 * 64);
});

test("an activation that float16 cannot hold gives the CPU's result", async (t) => {
  await largestBuffer(t, twoLayers(512, 1024), { x: halves([256, 8], 128) });
});

test("a spelled-out norm of large values does not overflow", async (t) => {
  const nodes = [
    node("Mul", "x, x", "squares"),
    node("ReduceSum", "squares", "sum"),
    node("Sqrt", "sum", "norm"),
    node("Div", "x, norm", "y"),
  ];
  await largestBuffer(t, { nodes }, { x: halves([4, 512], 4096) });
});

test("a node on the CPU reads an activation of 16 bits", async (t) => {
  // The shader takes three spatial axes at most, and finds that out in a run.
  const parts = {
    initializers: { w: halves([4, 4]), kernel: halves([2, 2, 1, 1, 1, 2]) },
    nodes: [node("MatMul", "x, w", "product"), node("Conv", "product, kernel", "y")],
  };
  await largestBuffer(t, parts, { x: halves([1, 2, 2, 2, 2, 4]) });
});
