import assert from "node:assert/strict";
import { test } from "node:test";
import { f32, i64 } from "../../support/index.js";
import { assertBecomes, evaluate, fed, input, op, operatorsOf, weights } from "../expressions.js";

const { Add, ArgMax, AveragePool, Concat, Conv, DepthToSpace, Flatten, Gather, Gemm } = op;
const { GlobalAveragePool, LayerNormalization, MatMul, MaxPool, Mul, Pad, PRelu, ReduceMean } = op;
const { Relu, Reshape, Resize, Shape, Sigmoid, Slice, Softmax, Split, Squeeze, Transpose } = op;
const { Unsqueeze } = op;

const x = input("2", 3, 6, 4);
const conv = (value, from, to = 4) => Conv(value, weights(to, from, 1, 1));
const first = conv(x, 3, 8);
const transposed = (value, ...perm) => Transpose(value, { perm });

/** Checks the operators between two convolutions. The last Transpose restores the output. */
const assertBetween = (value, channels, operators, options) =>
  assertBecomes(conv(value, channels), `Conv ${operators} Conv Transpose`, options);

test("pools and blocks stay channels-last", async () => {
  await assertBetween(MaxPool(first, { kernel_shape: [2, 3] }), 8, "MaxPool");
  await assertBetween(AveragePool(first, { kernel_shape: [3, 2] }), 8, "AveragePool");
  await assertBetween(DepthToSpace(first, { blocksize: 2, mode: "CRD" }), 2, "DepthToSpace");
});

test("MaxPool's indices keep their layout", async () => {
  await evaluate(MaxPool(first, { kernel_shape: [2, 2], outputs: 2 }));
});

test("operators with axes stay channels-last", async () => {
  const [a, b] = Split(first, [3, 5], { axis: 1, outputs: 2 });
  await assertBetween(Concat(b, a, { axis: -3 }), 8, "Split Concat");
  await assertBetween(Slice(first, [0, 1, 2], [1, 5, 9]), 4, "Slice");
  await assertBetween(Pad(first, [0, 1, 2, 0, 0, 0, 0, 1], null, { mode: "edge" }), 9, "Pad");
  await assertBetween(Pad(first, [1, 2], 3, [-2]), 8, "Pad");
  await assertBetween(Resize(first, null, f32([1, 1, 0.5, 3])), 8, "Resize");
  await assertBetween(Resize(first, null, null, [5, 7], { axes: [3, 2] }), 8, "Resize");
  await assertBetween(Softmax(first, { axis: 1 }), 8, "Softmax");
  await assertBetween(PRelu(first, weights(8, 1, 1)), 8, "PRelu");
});

test("so do their older forms", async () => {
  const old = { opset: 9 };
  await assertBetween(Slice(first, { starts: [1], ends: [4], axes: [1] }), 3, "Slice", old);
  await assertBetween(Pad(first, { pads: [0, 1, 2, 0, 0, 0, 0, 1] }), 9, "Pad", old);
  await assertBetween(ReduceMean(first, { axes: [2] }), 8, "ReduceMean", old);
  await evaluate(conv(Softmax(first, { axis: 2 }), 8), old);
});

test("a Resize to another tensor's size stays channels-last", async () => {
  const other = input("2", 8, "9", "7");
  const y = conv(Resize(first, null, null, Shape(other), { mode: "linear" }), 8);
  await assertBecomes(y, "Shape Conv Gather Resize Conv Transpose");
});

test("a squeeze-and-excite block stays channels-last", async () => {
  const gate = Sigmoid(conv(Relu(conv(GlobalAveragePool(first), 8, 2)), 2, 8));
  await assertBetween(Mul(first, gate), 8, "GlobalAveragePool Conv Conv Mul");
});

test("a channel shuffle is one Gather", async () => {
  const groups = transposed(Reshape(first, [0, 2, 4, 6, 4]), 0, 2, 1, 3, 4);
  await assertBetween(Reshape(groups, [0, 8, 6, 4]), 8, "Gather");
  await evaluate(Reshape(groups, [0, 8, 4, 6]));
});

test("a classifier's head needs no Transpose", async () => {
  const pooled = Flatten(GlobalAveragePool(first));
  await assertBecomes(Gemm(pooled, weights(8, 3)), "Conv GlobalAveragePool Reshape MatMul");
  await assertBecomes(ReduceMean(first, [2, 3], { keepdims: 0 }), "Conv ReduceMean");
  await assertBecomes(ArgMax(first, { axis: 1, keepdims: 0 }), "Conv ArgMax");
});

test("flattening channels with pixels needs one", async () => {
  await assertBecomes(Flatten(first), "Conv Transpose Flatten");
});

test("the model's own Transposes cancel those of the layout", async () => {
  const picture = transposed(input(1, 5, 4, 3), 0, 3, 1, 2);
  await assertBecomes(Relu(transposed(conv(picture, 3), 0, 2, 3, 1)), "Conv");
  const normal = LayerNormalization(transposed(first, 0, 2, 3, 1), weights(8));
  const mixed = transposed(MatMul(normal, weights(8, 8)), 0, 3, 1, 2);
  await assertBetween(Add(first, Mul(mixed, weights(8, 1, 1))), 8, "LayerNormalization MatMul");
});

test("pixels become tokens, and tokens pixels, without a copy", async () => {
  const tokens = Softmax(transposed(Reshape(first, [0, 8, -1]), 0, 2, 1));
  const pixels = Reshape(transposed(tokens, 0, 2, 1), [0, 8, 6, 4]);
  await assertBetween(pixels, 8, "Reshape Softmax Reshape");
});

test("signals stay channels-last as their rank changes", async () => {
  const signal = Conv(input(1, 3, "9"), weights(4, 3, 2));
  const row = Squeeze(conv(Unsqueeze(signal, [2]), 4), [2]);
  await assertBecomes(Conv(row, weights(2, 4, 3)), "Conv Unsqueeze Conv Squeeze Conv Transpose");
  await assertBecomes(Gather(signal, i64(-1), { axis: 2 }), "Conv Gather");
});

test("an operand in the other layout is transposed only on the way to a convolution", async () => {
  const product = Mul(first, input(2, 8, 6, 4));
  await assertBecomes(product, "Conv Transpose Mul");
  assert.deepEqual((await operatorsOf(conv(product, 8))).slice(2), ["Mul", "Conv", "Transpose"]);
});

test("tokens become pixels without a copy where only a run knows the sizes", async () => {
  const shape = Concat([1, 8], Slice(Shape(input("3", "2")), [0], [2]), { axis: 0 });
  const pixels = Reshape(transposed(input(1, "6", 8), 0, 2, 1), shape);
  const operators = await operatorsOf(transposed(conv(pixels, 8), 0, 2, 3, 1));
  assert.ok(!operators.includes("Transpose"), operators.join(" "));
  await evaluate(conv(pixels, 8));
});

test("a Transpose of a tensor whose rank is unknown sinks only once", async () => {
  const unranked = Reshape(x, fed(i64([6, 24]), ["?"]));
  await assertBecomes(Shape(transposed(unranked, 1, 0)), "Reshape Transpose Shape Gather");
});

test("the halves of a shuffle of many channels are gathered apart", async () => {
  const groups = transposed(Reshape(conv(x, 3, 44), [0, 2, 22, 6, 4]), 0, 2, 1, 3, 4);
  const shuffled = Reshape(groups, [0, 44, 6, 4]);
  const half = (start) => Slice(shuffled, [start], [start + 22], [1]);
  await assertBetween(Mul(half(0), half(22)), 22, "Gather Gather Mul");
});

test("the first Upsample scales height and width between convolutions", async () => {
  const larger = op.Upsample(first, { height_scale: 2, width_scale: 3 });
  const [y] = await evaluate(conv(larger, 8), { opset: 1 });
  assert.deepEqual(y.dims, [2, 4, 12, 12]);
});

test("a quantizer of opset 10 gets no axis when a Transpose passes it", async () => {
  await evaluate(op.QuantizeLinear(first, fed(f32([0.5]), ["?"])), { opset: 10 });
});

test("a Reshape that a Transpose passes keeps a size that is 0 in a run", async () => {
  const empty = transposed(input(6, "0", "5"), 0, 2, 1);
  const target = Concat([2, 3], Shape(empty, { start: 1 }), { axis: 0 });
  const [y] = await evaluate(Reshape(empty, target, { allowzero: 1 }));
  assert.deepEqual(y.dims, [2, 3, 5, 0]);
});
