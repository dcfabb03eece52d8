// If, and the values that subgraphs capture.
import { test } from "node:test";
import {
  assertTensor,
  f32,
  graph,
  i64,
  model,
  node,
  rejectsWith,
  runGraph,
  runOnce,
  tensor,
} from "../support/index.js";

const x = f32([-1, 2]);
const flag = (value) => tensor("bool", value);
const branch = (...nodes) => graph({ nodes, outputs: nodes.at(-1).output });
const choose = (condition, output, then_branch, else_branch) =>
  node("If", condition, output, { then_branch, else_branch });
const run = async (nodes, inputs, more) =>
  (await runGraph({ nodes, inputs: { ...inputs, x }, outputs: ["y"], ...more })).y;

test("a branch reads values from two graphs further out", async () => {
  const inner = choose("b", "u", branch(node("Mul", "x, t", "v")), branch(node("Neg", "t", "v")));
  const nodes = [
    choose("a", "y", branch(node("Add", "x, n", "t"), inner), branch(node("Abs", "n", "u"))),
    node("Relu", "x", "n"),
  ];
  assertTensor(await run(nodes, { a: flag(1), b: flag(1) }), f32([1, 8]));
  assertTensor(await run(nodes, { a: flag(1), b: flag(0) }), f32([1, -4]));
  assertTensor(await run(nodes, { a: flag(0), b: flag(0) }), f32([0, 2]));
});

test("a branch does not overwrite a value that is read after it", async () => {
  const negate = branch(node("Neg", "t", "v"));
  const nodes = [node("Abs", "x", "t"), choose("c", "u", negate, negate), node("Sub", "t, u", "y")];
  assertTensor(await run(nodes, { c: flag(1) }), f32([2, 4]));
});

test("a branch may give an outer value or a constant as it is, in a shape of its own", async () => {
  const constant = graph({ initializers: { w: f32([[7]]) }, outputs: ["w"] });
  const nodes = [choose("c", "y", graph({ outputs: ["x"] }), constant)];
  assertTensor(await run(nodes, { c: flag(1) }), x);
  assertTensor(await run(nodes, { c: flag(0) }), f32([[7]]));
});

test("a fault in a branch counts only when that branch is taken", async () => {
  const faulty = branch(node("Reshape", "w, three", "v"));
  const nodes = [choose("c", "y", faulty, branch(node("Neg", "x", "v")))];
  const initializers = { w: f32([1, 2]), three: i64([3]) };
  assertTensor(await run(nodes, { c: flag(0) }, { initializers }), f32([1, -2]));
  const failing = run(nodes, { c: flag(1) }, { initializers });
  await rejectsWith(failing, "INVALID_INPUT", /Reshape node "v" on float32 \[2\]/);
});

test("a condition has one element", () => {
  const negate = branch(node("Neg", "x", "v"));
  const failing = run([choose("c", "y", negate, negate)], { c: flag([1, 0]) });
  return rejectsWith(failing, "INVALID_INPUT", /If node "y".*one value.*\[2\]/);
});

test("an attribute that an operator would ignore may not be a graph", async () => {
  const stray = graph({ nodes: [node("Identity", "x", "z")], outputs: ["z"] });
  const bytes = model({
    inputs: { x: "float32[2]" },
    nodes: [node("SimplifiedLayerNormalization", "x, x", "y", { stray })],
    outputs: ["y"],
  });
  await rejectsWith(runOnce(bytes, { x: f32([1, 2]) }), "INVALID_MODEL", /attribute "stray"/);
});
