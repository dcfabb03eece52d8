import assert from "node:assert/strict";
import { test } from "node:test";
import { f32 } from "../../support/index.js";
import { assertBecomes, evaluate, input, op, weights } from "../expressions.js";

const { AveragePool, Conv, Relu, Resize } = op;
const x = Relu(Conv(input("2", 3, 6, 4), weights(8, 3, 1, 1)));
const conv = (value, from, to, attrs = {}) =>
  Conv(value, weights(to, from, 1, 1), weights(to), attrs);
const assertMiddle = (value, operators) => assertBecomes(value, `Conv ${operators} Transpose`);

test("two 1x1 convolutions are one if that is less work", async () => {
  await assertMiddle(conv(conv(x, 8, 7), 7, 5), "Conv");
  await assertMiddle(conv(conv(x, 8, 2), 2, 8), "Conv Conv");
  await assertMiddle(conv(Relu(conv(x, 8, 7)), 7, 5), "Conv Conv");
  await assertMiddle(conv(conv(x, 8, 7), 7, 5, { pads: [1, 0, 0, 0] }), "Conv Conv");
  await assertMiddle(conv(conv(x, 8, 7, { strides: [2, 1] }), 7, 5), "Conv Conv");
});

test("an average is taken before a 1x1 convolution", async () => {
  const window = { kernel_shape: [2, 2], strides: [2, 2] };
  const padded = { ...window, pads: [1, 1, 0, 0], count_include_pad: 1 };
  await assertMiddle(AveragePool(conv(x, 8, 4), window), "AveragePool Conv");
  await assertMiddle(AveragePool(conv(x, 8, 4), padded), "Conv AveragePool");
  await assertMiddle(op.MaxPool(conv(x, 8, 4), window), "Conv MaxPool");
});

test("a picture is enlarged after a 1x1 convolution", async () => {
  const resized = (...scales) => Resize(x, null, f32(scales), { mode: "linear" });
  await assertMiddle(conv(resized(1, 1, 2, 3), 8, 4), "Conv Resize");
  await assertMiddle(conv(resized(1, 1, 0.5, 1), 8, 4), "Resize Conv");
  await assertMiddle(conv(resized(1, 2, 2, 2), 16, 4), "Resize Conv");
});

test("an average that leaves nothing is no error for the convolution that comes to follow it", async () => {
  const pooled = AveragePool(conv(x, 8, 4), { kernel_shape: [8, 2], strides: [2, 2] });
  await assertMiddle(pooled, "AveragePool Conv");
  assert.deepEqual((await evaluate(pooled))[0].dims, [2, 4, 0, 2]);
});
