import assert from "node:assert/strict";
import { test } from "node:test";
import {
  EXACT,
  f32,
  graph,
  i64,
  model,
  node,
  rejectsWith,
  runModel,
  tensor,
} from "../../support/index.js";
import {
  assertBecomes,
  evaluate,
  fed,
  input,
  op,
  operatorsOf,
  operatorsRun,
  weights,
} from "../expressions.js";

const { Add, Cast, Concat, Dropout, Equal, Expand, Gather, Gemm, Identity, If, LeakyRelu, Mul } =
  op;
const { Neg, Pad, RandomUniformLike, Relu, Reshape, Shape, Slice, Softmax, Transpose } = op;
const { Unsqueeze, Where } = op;
const x = input("2", "3", 8);
const size = (value, axis) => Unsqueeze(Gather(Shape(value), i64(axis)), [0]);
const list = (...parts) => Concat(...parts, { axis: 0 });

test("nodes that change nothing go", async () => {
  const same = Pad(Slice(Cast(Dropout(Identity(x)), { to: 1 }), [0], [8], [2]), [0, 0, 0, 0, 0, 0]);
  await assertBecomes(Relu(Mul(Expand(Reshape(same, [0, 0, 8]), [1, 8]), 1)), "Relu");
});

test("nodes that only keep the shape stay", async () => {
  await assertBecomes(Slice(x, [-1], [-9], [2], [-1]), "Slice");
  await assertBecomes(Pad(x, [0, 0, 1, 0, 0, -1]), "Pad");
  await assertBecomes(Transpose(input(3, 3)), "Transpose");
  await assertBecomes(Add(fed(f32([-0])), 0), "Add", { tolerance: EXACT });
});

test("CastLike takes the type of its second input, and not its elements", async () => {
  await assertBecomes(Mul(x, op.CastLike(i64(3), x)), "Mul");
  await assertBecomes(op.CastLike(fed(i64([1, 2])), Softmax(x)), "Cast");
});

test("duplicates are merged unless an attribute or a constant differs", async () => {
  await assertBecomes([Softmax(x), Softmax(x)], "Softmax");
  await assertBecomes([LeakyRelu(x), LeakyRelu(x, { alpha: 0.5 })], "LeakyRelu LeakyRelu");
  await assertBecomes([Mul(x, 0), Mul(x, -0)], "Mul Mul", { tolerance: EXACT });
});

test("random nodes are never merged", async () => {
  assert.equal((await operatorsOf([RandomUniformLike(x), RandomUniformLike(x)])).length, 2);
});

test("a Reshape's target becomes a constant if it keeps the unknown sizes in place", async () => {
  await assertBecomes(Reshape(x, list(size(x, 0), size(x, 1), [2, 4])), "Reshape");
  const crossed = Reshape(x, list(size(x, 1), size(x, 0), [8]));
  assert.ok((await operatorsOf(crossed)).includes("Shape"));
  await evaluate(crossed);
});

test("declared shapes of intermediates are not believed", async () => {
  const bytes = model({
    inputs: { x: "float32[n]" },
    nodes: [node("Relu", "x", "r"), node("Shape", "r", "y")],
    valueInfo: [
      { name: "r", type: { tensorType: { elemType: 1, shape: { dim: [{ dimValue: 7 }] } } } },
    ],
    outputs: ["y"],
  });
  assert.deepEqual([...(await runModel(bytes, { x: f32([1, 2]) })).y.data], [2n]);
});

test("an operand is not expanded to a shape that it would broadcast to", async () => {
  const mask = fed(tensor("bool", [[true], [false], [true]]));
  await assertBecomes(Where(Expand(mask, Shape(x)), 0, x), "Where");
  await assertBecomes(Add(Expand(input(8), [4, 8]), input(1, 8)), "Expand Add");
});

test("a Gemm between two Reshapes is a MatMul", async () => {
  const product = Gemm(Reshape(x, [-1, 8]), weights(8, 4), weights(4));
  await assertBecomes(Reshape(product, list(size(x, 0), size(x, 1), [4])), "MatMul");
  await assertBecomes(Reshape(product, [3, 2, 4]), "Reshape MatMul Reshape");
});

test("an If on a known size is replaced by its branch", async () => {
  const branches = { then_branch: Softmax(x), else_branch: Neg(x) };
  await assertBecomes(If(Equal(size(x, 2), [8]), branches), "Softmax");
  await assertBecomes(If(Equal(size(x, 2), [7]), branches), "Neg");
  await assertBecomes(If(Equal(size(x, 0), [2]), branches), "Shape Gather Unsqueeze Equal Softmax");
});

test("a wrong node still fails", async () => {
  await rejectsWith(evaluate(Reshape(x, [0, 0, 7])), "INVALID_INPUT", /Reshape/);
  await rejectsWith(evaluate(Add(Expand(x, [5, 8]), x)), "INVALID_INPUT", /Expand/);
  const twice = Transpose(Transpose(x, { perm: [1, 0] }), { perm: [1, 0] });
  await rejectsWith(evaluate(twice), "INVALID_INPUT", /Transpose/);
});

test("a chain of 30,000 nodes needs no deep stack", async () => {
  const types = ["Transpose", "Neg", "Identity"];
  const nodes = Array.from({ length: 30000 }, (_, i) => node(types[i % 3], `v${i}`, `v${i + 1}`));
  const v0 = f32([
    [1, -2, 3],
    [4, 5, 6],
  ]);
  const outputs = await runModel(model({ inputs: { v0 }, nodes, outputs: ["v30000"] }), { v0 });
  assert.deepEqual(outputs.v30000.data, v0.data);
});

test("the body of a Loop is optimized, whatever becomes of the shapes that it carries", async () => {
  const body = graph({
    inputs: { i: "int64[]", go: "bool[]", v: "float32[1]" },
    nodes: [
      node("Sigmoid", "x", "gate"),
      node("Mul", "x, gate", "swish"),
      node("Concat", "v, swish", "longer", { axis: 0 }),
      node("Shape", "v", "length"),
    ],
    outputs: ["go", "longer", "length"],
  });
  const feeds = { x: f32([0.5]) };
  const bytes = model({
    inputs: feeds,
    initializers: { trips: i64(2) },
    nodes: [node("Loop", ["trips", "", "x"], "y, lengths", { body })],
    outputs: ["y", "lengths"],
  });
  assert.deepEqual([...(await runModel(bytes, feeds)).lengths.data], [1n, 2n]);
  const operators = await operatorsRun(bytes, feeds);
  assert.ok(operators.includes("Swish") && !operators.includes("Sigmoid"), `${operators}`);
});
