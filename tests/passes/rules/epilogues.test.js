import assert from "node:assert/strict";
import { test } from "node:test";
import { f32, rejectsWith } from "../../support/index.js";
import { assertBecomes, evaluate, fed, input, op, positive, weights } from "../expressions.js";

const { Add, BatchNormalization, Clip, Conv, ConvTranspose, Div, Gemm, HardSwish, MatMul } = op;
const { Mul, Pad, Relu, Sigmoid, Sub, Transpose } = op;

const x = input("2", 4, 5, 6);
const rows = input("2", 3, 4);
const padded = { pads: [1, 1, 1, 1] };
const conv = Conv(x, weights(6, 4, 3, 3), padded);
const product = MatMul(rows, weights(4, 5));
const batchNorm = (value, n) =>
  BatchNormalization(value, weights(n), weights(n), weights(n), positive(n));

test("scales and shifts go into the weights and the bias", async () => {
  await assertBecomes(Relu(batchNorm(conv, 6)), "Conv Transpose");
  await assertBecomes(Sub(Div(conv, positive(1, 6, 1, 1)), 2), "Conv Transpose");
  await assertBecomes(Mul(Add(Mul(product, weights(5)), weights(5)), 0.5), "MatMul");
  await assertBecomes(batchNorm(Gemm(input(2, 4), weights(3, 4), { transB: 1 }), 3), "MatMul");
});

test("weights that are too large to be loaded early are scaled too", async () => {
  await assertBecomes(batchNorm(Conv(x, weights(300, 4, 1, 1)), 300), "Conv Transpose");
});

test("a zero among many divisors gives infinity", async () => {
  const divisors = positive(2000);
  divisors.data[7] = 0;
  const [y] = await evaluate(
    Div(MatMul(fed(f32([[1, 1]])), f32([Array(2000).fill(2), Array(2000).fill(-1)])), divisors),
  );
  assert.equal(y.data[7], Infinity);
});

test("ConvTranspose's weights are scaled along its output channels", async () => {
  await assertBecomes(
    batchNorm(ConvTranspose(x, weights(4, 4, 2, 2)), 4),
    "Transpose ConvTranspose Transpose",
  );
  await evaluate(batchNorm(ConvTranspose(x, weights(4, 1, 2, 2), { group: 4 }), 4));
  await evaluate(batchNorm(ConvTranspose(x, weights(4, 2, 2, 2), { group: 2 }), 4));
});

test("a scale along another axis, or one that is not finite, stays", async () => {
  await assertBecomes(Mul(conv, weights(6)), "Conv Mul Transpose");
  await assertBecomes(Mul(product, weights(3, 1)), "MatMul Mul");
  await assertBecomes(Div(product, f32([1, 2, 0, 4, 5])), "MatMul Div");
  await assertBecomes(Sub(1, product), "MatMul Sub");
});

test("a residual and then an activation go into the epilogue", async () => {
  const block = Add(Conv(conv, weights(6, 6, 3, 3), padded), conv);
  await assertBecomes(Clip(block, 0, 6), "Conv Conv Transpose");
  const sum = Add(input("2", 3, 5), Add(product, weights(5)));
  await assertBecomes(Mul(sum, Sigmoid(sum)), "MatMul");
});

test("what comes in another order stays", async () => {
  await assertBecomes(Add(Relu(product), input(2, 3, 5)), "MatMul Add");
  await assertBecomes(Mul(Add(product, input("2", 3, 5)), 2), "MatMul Mul");
  await assertBecomes(Sigmoid(Relu(product)), "MatMul Sigmoid");
  await assertBecomes(Add(product, product), "MatMul Add");
});

test("a residual that turns out to broadcast is still right", async () => {
  await evaluate(Add(product, input("1", "1", 5)));
  await evaluate(Add(MatMul(input("1", "1", 4), weights(4, 5)), input("2", "3", 5)));
  await evaluate(
    Add(
      Conv(input(1, 4, "1", "1"), weights(4, 4, 1, 1)),
      Conv(input(1, 4, "3", "2"), weights(4, 4, 1, 1)),
    ),
  );
  await rejectsWith(evaluate(Add(product, input("3", 3, 5))), "INVALID_INPUT", /broadcast/);
});

test("NaN passes through a fused activation", async () => {
  await evaluate(
    Relu(
      MatMul(
        fed(
          f32([
            [Number.NaN, 1],
            [Infinity, 1],
          ]),
        ),
        weights(2, 9),
      ),
    ),
  );
});

test("zeros that pad a convolution's input become its pads", async () => {
  const pads = [0, 0, 0, 1, 0, 0, 2, 1];
  const after = (value) => Conv(value, weights(2, 4, 3, 3), padded);
  await assertBecomes(after(Pad(x, pads)), "Conv Transpose");
  await assertBecomes(after(Pad(x, pads, 1)), "Pad Conv Transpose");
  await assertBecomes(after(Pad(x, pads, null, { mode: "reflect" })), "Pad Conv Transpose");
  await assertBecomes(after(Pad(x, [0, 0, -1, 0, 0, 0, 0, 0])), "Pad Conv Transpose");
  await evaluate(Conv(Pad(x, pads), weights(2, 4, 2, 2), { auto_pad: "SAME_UPPER" }));
});

test("a scale goes into the next convolution, and a shift if that does not pad", async () => {
  const affine = Add(Mul(HardSwish(conv), weights(6, 1, 1)), 0.5);
  await assertBecomes(Conv(affine, weights(2, 6, 2, 2)), "Conv Conv Transpose");
  await assertBecomes(Conv(affine, weights(6, 1, 2, 2), { group: 6 }), "Conv Conv Transpose");
  await assertBecomes(Conv(affine, weights(2, 6, 3, 3), padded), "Conv Chain Conv Transpose");
  await evaluate(Conv(affine, weights(6, 2, 1, 1), { group: 3 }));
});

test("MatMul reads a transposed second operand as it lies", async () => {
  await assertBecomes(MatMul(rows, Transpose(input(2, 5, 4), { perm: [0, 2, 1] })), "MatMul");
  await assertBecomes(
    MatMul(rows, Transpose(input(4, 2, 5), { perm: [1, 0, 2] })),
    "Transpose MatMul",
  );
});

test("one scale and one shift may follow the activation, unless that is a clamp", async () => {
  await assertBecomes(Div(Sub(Mul(HardSwish(conv), 3), 0.5), 2), "Conv Transpose");
  await assertBecomes(Add(Sigmoid(product), 1), "MatMul");
  await assertBecomes(Add(Relu(product), 1), "MatMul Add");
  await assertBecomes(Add(Sigmoid(product), weights(5)), "MatMul Add");
});

test("the epilogue reaches through a view that keeps the last axis", async () => {
  const viewed = (...dims) => op.Reshape(product, dims);
  await assertBecomes(Relu(Add(viewed(3, 2, 5), weights(5))), "MatMul Reshape");
  await assertBecomes(Add(viewed(2, 5, 3), weights(3)), "MatMul Reshape Add");
});

test("zeros that pad a pool's input become its pads where they act alike", async () => {
  const around = (value, width = 1) => Pad(value, [0, 0, width, 1, 0, 0, 1, 0]);
  const window = { kernel_shape: [3, 3], strides: [2, 2] };
  await assertBecomes(op.AveragePool(around(x), window), "AveragePool");
  await assertBecomes(op.AveragePool(around(x), { ...window, ...padded }), "Pad AveragePool");
  await assertBecomes(op.MaxPool(around(Relu(x)), window), "Relu MaxPool");
  await assertBecomes(op.MaxPool(around(Relu(x), 3), window), "Relu Pad MaxPool");
  await assertBecomes(op.MaxPool(around(x), window), "Pad MaxPool");
});

test("a shift follows a residual that broadcasts the product's one channel", async () => {
  await evaluate(Add(Add(MatMul(rows, input(4, "1")), input(2, 3, 5)), weights(5)));
  await evaluate(Add(Add(Conv(x, input("1", 4, 1, 1)), conv), weights(6, 1, 1)));
});

test("a Gemm without columns may have a row of biases", async () => {
  await assertBecomes(Gemm(input(2, 3), weights(3, 0), weights(1, 0)), "MatMul");
});
