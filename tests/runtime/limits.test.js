// The limits that docs/limits.md states, and graphs that are large but within them.
import assert from "node:assert/strict";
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
  tensorProto,
} from "../support/index.js";
import { library } from "../support/library.js";
import { callTree } from "./call-tree.js";

const x = f32([1]);
const range = (length, item) => Array.from({ length }, (_, index) => item(index));
const run = (parts) => runOnce(model({ inputs: { x }, outputs: ["y"], ...parts }), { x });

function nestedIfs(depth) {
  const else_branch = graph({ outputs: ["x"] });
  let inner = node("Neg", "x", "y");
  for (let level = 0; level < depth; level++) {
    inner = node("If", "yes", "y", {
      then_branch: graph({ nodes: [inner], outputs: ["y"] }),
      else_branch,
    });
  }
  return { initializers: { yes: tensor("bool", 1) }, nodes: [inner] };
}

test("functions nest 63 deep, and no deeper", async () => {
  assertTensor((await run(callTree(63, 1))).y, f32([-1]));
  await rejectsWith(run(callTree(64, 1)), "LIMIT", /nest/);
});

test("subgraphs nest 63 deep, and no deeper", async () => {
  assertTensor((await run(nestedIfs(63))).y, f32([-1]));
  for (const depth of [64, 300]) await rejectsWith(run(nestedIfs(depth)), "LIMIT", /nest/);
});

test("a small file cannot expand into a huge graph, in create or in inspect", async () => {
  const bytes = model({ inputs: { x }, outputs: ["y"], ...callTree(20, 10) });
  assert.ok(bytes.length < 10_000);
  await rejectsWith(library.InferenceSession.create(bytes), "LIMIT", /functions may expand/);
  await rejectsWith(library.inspect(bytes), "LIMIT", /functions may expand/);
});

test("a tensor has at most 16 dimensions and 2^31 - 1 elements", async () => {
  const expand = (dims) =>
    run({ initializers: { s: i64(dims) }, nodes: [node("Expand", "x, s", "y")] });
  assert.equal((await expand(range(16, () => 1))).y.dims.length, 16);
  await rejectsWith(expand(range(17, () => 1)), "LIMIT", /16 dimensions/);
  await rejectsWith(expand([2 ** 16, 2 ** 15]), "LIMIT", /elements/);
});

test("a sparse tensor cannot stand for a huge dense one", () => {
  const [values, indices] = [tensorProto("w", x), tensorProto("", i64([0]))];
  const sparseInitializer = [{ values, indices, dims: [2 ** 28] }];
  return rejectsWith(run({ sparseInitializer, nodes: [node("Neg", "w", "y")] }), "LIMIT", /sparse/);
});

test("what is too costly to fold is left to the run", async () => {
  const nodes = [node("ConstantOfShape", "s", "m"), node("MatMul", "m, m", "y")];
  const bytes = model({ initializers: { s: i64([2 ** 14, 2 ** 14]) }, nodes, outputs: ["y"] });
  const { bytesInUse } = library.env[Symbol.for("onnxlet.internals")];
  const session = await library.InferenceSession.create(bytes);
  assert.ok((await bytesInUse()) < 1 << 20);
  await session.release();
});

test("a node is not folded if the sizes of its tensors do not bound its cost", async () => {
  const nodes = [
    node("Det", "m", "d"),
    node("ai.onnx.ml.Binarizer", "m", "b"),
    node("Neg", "m", "n"),
  ];
  const bytes = model({ initializers: { m: f32([[2]]) }, nodes, outputs: ["d", "b", "n"] });
  const session = await library.InferenceSession.create(bytes);
  const operators = (await session.profile({})).nodes.map(({ op }) => op);
  assert.deepEqual(operators, ["Det", "ai.onnx.ml.Binarizer", "Identity"]);
  await session.release();
});

test("a regular expression is not expanded until it is used", async () => {
  const nodes = [node("RegexFullMatch", "text", "y", { pattern: "(a{1000}){1000}" })];
  const text = tensor("string", ["a"]);
  const bytes = model({ inputs: { text }, nodes, outputs: ["y"] });
  const session = await library.InferenceSession.create(bytes);
  await rejectsWith(session.run({ text }), "LIMIT", /too large/);
  await session.release();
});

test("a weight may be packed in any number of layouts", async () => {
  const pixel = f32([[[2]]]);
  const outputs = range(20, (index) => `y${index}`);
  const nodes = outputs.map((y, i) => node("ConvTranspose", "pixel, w", y, { strides: [i + 1] }));
  const initializers = { w: f32([[range(300, () => 1)]]) };
  const results = await runOnce(model({ inputs: { pixel }, initializers, nodes, outputs }), {
    pixel,
  });
  for (const y of outputs) assertTensor(results[y], f32([[range(300, () => 2)]]));
});

test("a node may have hundreds of inputs, outputs or captures", async () => {
  const count = 300;
  const names = (letter) => range(count, (i) => `${letter}${i}`);
  const joined = graph({ nodes: [node("Concat", names("b"), "z", { axis: 0 })], outputs: ["z"] });
  const echo = graph({ outputs: [...names("b"), "y", "k"] });
  const nodes = [
    node("Transpose", "row", "column"),
    node("Split", "column", names("a"), { num_outputs: count }),
    ...range(count, (i) => node(i % 3 ? "Identity" : "Neg", i % 3 ? `a${i}` : "k", `b${i}`)),
    node("If", "c", "y", { then_branch: joined, else_branch: joined }),
    node("If", "yes", [...names("d"), "e", "f"], { then_branch: echo, else_branch: echo }),
  ];
  const inputs = { row: f32([range(count, (i) => i)]), c: tensor("bool", false) };
  const initializers = { k: f32([[1]]), yes: tensor("bool", true) };
  const outputs = await runGraph({
    inputs,
    initializers,
    nodes,
    outputs: [...names("d"), "e", "f"],
  });
  const expected = range(count, (i) => [i % 3 ? i : -1]);
  assertTensor(Object.values(outputs), [
    ...expected.map((row) => f32([row])),
    f32(expected),
    f32([[1]]),
  ]);
});

test("a long chain does not overflow the stack", async () => {
  const length = 30_001;
  const nodes = range(length, (index) => node("Neg", index ? `v${index}` : "x", `v${index + 1}`));
  const outputs = await run({ nodes: nodes.reverse(), outputs: [`v${length}`] });
  assertTensor(Object.values(outputs), [f32([-1])]);
});
