// Errors and profiles name the model's operators and nodes, with shapes in its order of axes.
import assert from "node:assert/strict";
import { test } from "node:test";
import { f32, graph, i64, model, node, seeded, tensor } from "../support/index.js";
import { library as onnxlet } from "../support/library.js";

const random = seeded(13);
const picture = (...dims) => ({ type: "float32", dims });
const feed = (...dims) =>
  new onnxlet.Tensor(new Float32Array(dims.reduce((a, b) => a * b, 1)), dims);
const named = (name, made) => ({ ...made, name });

async function messageOf(bytes, feeds, graphOptimizationLevel) {
  const session = await onnxlet.InferenceSession.create(bytes, { graphOptimizationLevel });
  const error = await session.run(feeds).then(assert.fail, (reason) => reason);
  await session.release();
  assert.equal(error.code, "INVALID_INPUT");
  return error.message;
}

/** The message is the same with the optimizer on and off. */
async function assertFails(bytes, feeds, pattern) {
  const message = await messageOf(bytes, feeds, "all");
  assert.match(message, pattern);
  assert.equal(message, await messageOf(bytes, feeds, "disabled"));
}

/** Two convolutions, whose results meet in `nodes`. */
const pair = (nodes, initializers = {}) =>
  model({
    inputs: { a: picture(1, "c", "h", "w"), b: picture(1, 4, "i", "j") },
    outputs: ["y"],
    initializers: { w: random.floats([8, 4, 1, 1]), ...initializers },
    nodes: [
      named("left", node("Conv", ["a", "w"], "p")),
      named("right", node("Conv", ["b", "w"], "q")),
      ...nodes,
    ],
  });
const unequal = { a: feed(1, 4, 5, 6), b: feed(1, 4, 7, 6) };

test("a residual that does not fit is the Add's fault", async () => {
  const bytes = pair([named("sum", node("Add", ["p", "q"], "s")), node("Relu", "s", "y")]);
  await assertFails(bytes, unequal, /^Add node "sum" on float32 \[1,8,5,6\], float32 \[1,8,7,6\]/);
});

test("a node within a chain is named", async () => {
  const bytes = pair([
    node("Sin", "p", "r"),
    named("product", node("Mul", ["r", "q"], "s")),
    node("Cos", "s", "t"),
    node("Add", ["t", "p"], "y"),
  ]);
  await assertFails(bytes, unequal, /^Mul node "product" on float32 \[1,8,5,6\]/);
});

test("an axis has the model's number", async () => {
  const bytes = pair([named("join", node("Concat", ["p", "q"], "y", { axis: 1 }))]);
  await assertFails(bytes, unequal, /^Concat node "join" on float32 \[1,8,5,6\]/);
});

test("a convolution's shapes are channels-first", async () => {
  const bytes = pair([node("Add", ["p", "q"], "y")]);
  const feeds = { ...unequal, a: feed(1, 3, 7, 6) };
  await assertFails(bytes, feeds, /^Conv node "left" on float32 \[1,3,7,6\], float32 \[8,4,1,1\]/);
});

test("the branch that is taken is followed", async () => {
  const branch = (name) =>
    graph({
      nodes: [named(name, node("Add", ["p", "q"], "s")), node("Tanh", "s", "t")],
      outputs: ["t"],
    });
  const bytes = pair(
    [
      node("Size", "a", "size"),
      node("Greater", ["size", "limit"], "large"),
      node("If", "large", "y", { then_branch: branch("big"), else_branch: branch("small") }),
    ],
    { limit: i64([1000], []) },
  );
  await assertFails(bytes, unequal, /^Add node "small"/);
});

test("within a loop, the operator and the axes are still the model's", async () => {
  const body = graph({
    inputs: ["i", "go"],
    outputs: ["go", "t"],
    nodes: [
      node("Conv", ["a", "w"], "u"),
      node("Conv", ["b", "w"], "v"),
      node("Mul", ["u", "v"], "s"),
      node("Sin", "s", "t"),
    ],
  });
  const bytes = pair([node("Loop", ["once", "yes"], "y", { body })], {
    once: i64([1], []),
    yes: tensor("bool", [true], []),
  });
  const message = await messageOf(bytes, unequal, "all");
  assert.doesNotMatch(message, /onnxlet\.|\[1,[57],6,8\]/);
});

test("a fault in the elements of a large feed is still reported", async () => {
  const bytes = model({
    inputs: { at: { type: "int64", dims: ["n"] } },
    outputs: ["y"],
    initializers: { table: f32([1, 2, 3]) },
    nodes: [named("pick", node("Gather", ["table", "at"], "y"))],
  });
  const at = new onnxlet.Tensor(new BigInt64Array(100).fill(3n), [100]);
  await assertFails(bytes, { at }, /^Gather node "pick" on float32 \[3\], int64 \[100\]: .*3/);
});

test("a profile gives a convolution's shapes channels-first", async () => {
  const session = await onnxlet.InferenceSession.create(pair([node("Mul", ["p", "q"], "y")]));
  const { nodes } = await session.profile({ a: feed(1, 4, 5, 6), b: feed(1, 4, 5, 6) });
  const conv = nodes.find((entry) => entry.name === "left" && entry.op === "Conv");
  assert.deepEqual(
    [conv.inputShapes[0], conv.outputShapes[0]],
    [
      [1, 4, 5, 6],
      [1, 8, 5, 6],
    ],
  );
  await session.release();
});
