import assert from "node:assert/strict";
import { test } from "node:test";
import { graph, i64, model, node, runModel, seeded } from "../../support/index.js";
import { library } from "../../support/library.js";

const { floats } = seeded(20);
const feeds = { x: floats([5, 2, 3]) };
const initializers = { w: floats([3, 4]), u: floats([4, 4]), h0: floats([2, 4]), steps: i64(4) };
const STEP = [
  node("MatMul", "row, w", "ofInput"),
  node("MatMul", "h, u", "ofState"),
  node("Add", "ofInput, ofState", "sum"),
  node("Tanh", "sum", "next"),
];

const loop = (...extra) =>
  node("Loop", "steps, , h0", ["y", ...extra.map((name) => `${name}s`)], {
    body: graph({
      inputs: { i: "int64[]", go: "bool[]", h: "float32[2,4]" },
      nodes: [node("Gather", "x, i", "row"), ...STEP, node("Identity", "go", "still")],
      outputs: ["still", "next", ...extra],
    }),
  });
const scan = (attrs) =>
  node("Scan", "h0, x", "y", {
    num_scan_inputs: 1,
    body: graph({
      inputs: { h: "float32[2,4]", row: "float32[2,3]" },
      nodes: STEP,
      outputs: ["next"],
    }),
    ...attrs,
  });

/** Checks the results against those without the optimizer, and counts the products that run. */
async function productsOf(only, outputs = ["y"]) {
  const bytes = model({ inputs: feeds, initializers, nodes: [only], outputs });
  await runModel(bytes, feeds);
  const session = await library.InferenceSession.create(bytes);
  const { nodes } = await session.profile(feeds);
  await session.release();
  return nodes.filter(({ op }) => op.endsWith("MatMul")).length;
}

test("the rows of a loop's input are multiplied at once", async () => {
  assert.equal(await productsOf(loop()), 1 + 4);
  assert.equal(await productsOf(scan()), 1 + 5);
  assert.equal(await productsOf(scan({ scan_input_directions: [1] })), 1 + 5);
});

test("the product may be an output of the body, but not the row", async () => {
  assert.equal(await productsOf(loop("ofInput"), ["y", "ofInputs"]), 1 + 4);
  assert.equal(await productsOf(loop("row"), ["y", "rows"]), 2 * 4);
});
