// Scales are powers of two, so that floats hold every step exactly and both forms give equal bytes.
import { test } from "node:test";
import { f32, filled, rejectsWith, seeded, tensor } from "../../support/index.js";
import {
  assertBecomes,
  assertLacks,
  evaluate,
  fed,
  input,
  op,
  positive,
  weights,
} from "../expressions.js";

const { Add, Cast, Clip, Concat, Conv, ConvInteger, DequantizeLinear, DynamicQuantizeLinear } = op;
const { Gather, Gelu, Gemm, HardSwish, MatMul, MatMulInteger, MaxPool, Mul, Pad } = op;
const { QLinearConv, QuantizeLinear, Relu, Reshape, Resize, Sigmoid, Split, Sub, Transpose } = op;

const random = seeded(8);
const u8 = (value) => tensor("uint8", value);
const signed = (...dims) => random.ints("int8", dims, -128, 127);
const bytes = (...dims) =>
  fed(
    random.ints("uint8", dims.map(Number), 0, 255),
    dims.map((dim) => (typeof dim === "string" ? "?" : dim)),
  );
const steps = (count) => filled("float32", [count], (index) => 2 ** -(7 + (index % 3)));

const dq = (x, scale = 1 / 32, zero = 120) => DequantizeLinear(x, scale, u8(zero));
const q = (x, scale = 1 / 32, zero = 120) => QuantizeLinear(x, scale, u8(zero));
const byTensor = (...dims) => DequantizeLinear(signed(...dims), 1 / 128);
const byAxis = (axis, ...dims) =>
  DequantizeLinear(signed(...dims), steps(dims[axis]), null, { axis });
const bias = (count) => DequantizeLinear(random.ints("int32", [count], -999, 999), 1 / 4096);

const image = bytes("2", 4, 5, 6);
const rows = bytes("2", 3, 4);
const padded = { pads: [1, 1, 1, 1] };
const conv = (x, ...dims) => Conv(dq(x), byAxis(0, ...dims), bias(dims[0]));

test("a residual block runs in bytes, and channels-last from end to end", async () => {
  const first = q(Relu(conv(image, 6, 4, 2, 2)));
  const second = q(Conv(dq(first), byTensor(6, 1, 3, 3), { group: 6, ...padded }), 1 / 16);
  const sum = q(Relu(Add(dq(second, 1 / 16), dq(first))), 1 / 8, 0);
  const pooled = q(MaxPool(dq(sum, 1 / 8, 0), { kernel_shape: [2, 2] }), 1 / 8, 0);
  await assertBecomes(
    pooled,
    "Transpose QuantizedConv QuantizedConv QuantizedAdd MaxPool Transpose",
  );
});

test("MatMul and Gemm run in integers, with scales for the tensor or for each column", async () => {
  await assertBecomes(q(MatMul(dq(rows), byTensor(4, 5))), "QuantizedMatMul");
  await assertBecomes(
    q(Clip(Add(MatMul(dq(rows), byAxis(1, 4, 5)), bias(5)), -1, 2)),
    "QuantizedMatMul",
  );
  await assertBecomes(
    Gemm(dq(bytes(3, 4)), byAxis(0, 5, 4), bias(5), { transB: 1 }),
    "QuantizedMatMul",
  );
  await assertBecomes(MatMul(dq(rows), Transpose(byAxis(0, 4, 4))), "QuantizedMatMul");
  await assertBecomes(MatMul(dq(rows), dq(bytes("2", 4, 5))), "QuantizedMatMul");
});

test("weights that are quantized within the graph, or too large to load early, are found", async () => {
  const trained = DequantizeLinear(
    QuantizeLinear(weights(4, 300), steps(300), signed(300)),
    steps(300),
    signed(300),
  );
  await assertBecomes(Gelu(MatMul(dq(rows), trained)), "QuantizedMatMul");
});

test("a scale that changes along the sum leaves the product in floats", async () => {
  await assertLacks(MatMul(dq(rows), byAxis(0, 4, 4)), "QuantizedMatMul");
  await assertLacks(Gemm(dq(bytes(3, 4)), byAxis(1, 4, 4), { transB: 1 }), "QuantizedMatMul");
  await assertLacks(Conv(dq(image), byAxis(1, 4, 4, 1, 1)), "QuantizedConv");
  await assertLacks(Conv(DequantizeLinear(image, steps(4)), byTensor(4, 4, 1, 1)), "QuantizedConv");
  const blocked = DequantizeLinear(
    signed(4, 2),
    f32([
      [1, 2],
      [4, 8],
    ]),
    null,
    { axis: 0, block_size: 2 },
  );
  await assertLacks(MatMul(dq(rows), blocked), "QuantizedMatMul");
});

test("so do a float operand, 16 bits, Gemm's other settings and a sum that could overflow", async () => {
  await assertLacks(MatMul(input(3, 4), byTensor(4, 5)), "QuantizedMatMul");
  await assertLacks(
    MatMul(dq(rows), DequantizeLinear(random.ints("int16", [4, 5], -999, 999), 1)),
    "QuantizedMatMul",
  );
  for (const attrs of [{ transA: 1 }, { alpha: 2 }, { beta: 2 }]) {
    await assertLacks(Gemm(dq(bytes(4, 4)), byTensor(4, 4), bias(4), attrs), "QuantizedMatMul");
  }
  await assertLacks(Gemm(dq(bytes(4, 4)), byTensor(4, 4), weights(4, 1)), "QuantizedMatMul");
  const largest = (...dims) => filled("uint8", dims, () => 255);
  await assertLacks(
    MatMul(dq(fed(largest(1, 34_000)), 1, 0), dq(largest(34_000, 1), 1, 0)),
    "QuantizedMatMul",
  );
});

test("quantization stays apart after other activations, by channel, or with a negative scale", async () => {
  const product = MatMul(dq(rows), byTensor(4, 5));
  await assertBecomes(q(HardSwish(product)), "QuantizedMatMul QuantizeLinear");
  await assertBecomes(QuantizeLinear(product, steps(3)), "QuantizedMatMul QuantizeLinear");
  await assertBecomes(q(Relu(product), -1 / 32), "QuantizedMatMul QuantizeLinear");
  await assertBecomes(Add(Relu(product), weights(5)), "QuantizedMatMul Add");
});

function dynamic(multiply, x, w, scale, attrs = {}) {
  const [values, step, zero] = DynamicQuantizeLinear(x, { outputs: 3 });
  return Mul(
    Cast(multiply(values, w, zero, tensor("int8", 3), attrs), { to: 1 }),
    Mul(step, scale),
  );
}

test("the dynamic pattern takes in its scale, bias and activation", async () => {
  const expected = "DynamicQuantizeLinear QuantizedMatMul";
  const linear = (scale) => dynamic(MatMulInteger, input("2", "3", 4), signed(4, 5), scale);
  await assertBecomes(Gelu(Add(weights(5), linear(0.01))), expected);
  await assertBecomes(Sub(linear(positive(5)), 2), expected);
  const layer = (x) =>
    Relu(Add(dynamic(ConvInteger, x, signed(4, 4, 3, 3), 0.01, padded), weights(1, 4, 1, 1)));
  const step = "DynamicQuantizeLinear QuantizedConv";
  await assertBecomes(
    layer(layer(input("2", 4, 5, 6))),
    `DynamicQuantizeLinear Transpose QuantizedConv ${step} Transpose`,
  );
});

test("a scale along another axis is no part of the dynamic pattern", async () => {
  await assertLacks(
    dynamic(MatMulInteger, input(5, 4), signed(4, 5), positive(5, 1)),
    "QuantizedMatMul",
  );
  await assertLacks(
    dynamic(MatMulInteger, input(5, 4), signed(4, 1), positive(5)),
    "QuantizedMatMul",
  );
  await assertLacks(
    dynamic(MatMulInteger, input(5, 4), signed(4, 5), positive(1, 1, 1)),
    "QuantizedMatMul",
  );
  await assertLacks(
    dynamic(ConvInteger, input(1, 4, 4, 4), signed(4, 4, 1, 1), positive(4)),
    "QuantizedConv",
  );
});

test("QLinear operators keep channels last between them", async () => {
  const grid = [1 / 32, u8(120)];
  const layer = (x) =>
    QLinearConv(x, ...grid, signed(4, 4, 1, 1), 1 / 128, tensor("int8", 0), ...grid);
  const first = layer(image);
  const sum = op["com.microsoft.QLinearAdd"](first, ...grid, layer(first), ...grid, ...grid);
  const gated = op["com.microsoft.QLinearSigmoid"](sum, ...grid, 1 / 256, u8(0));
  await assertBecomes(gated, "Transpose QLinearConv QLinearConv QuantizedAdd Lookup Transpose");
});

test("operators that only move elements work on the bytes", async () => {
  await assertBecomes(q(Transpose(Reshape(dq(rows), [-1, 6]))), "Reshape Transpose");
  await assertBecomes(q(Pad(dq(rows), [0, 1, 0, 0, 0, 2])), "Pad");
  await assertBecomes(q(Resize(dq(image), null, f32([1, 1, 2, 2]))), "Resize");
  await assertBecomes(
    Split(dq(rows), [1, 3], { axis: 2, outputs: 2 }).map((part) => q(part)),
    "Split",
  );
  await assertBecomes(
    q(Concat(dq(rows), dq(bytes("2", 3, 4), 1 / 8), { axis: 1 })),
    "Lookup Concat",
  );
  await assertBecomes(
    Gather(byTensor(400, 3), fed(tensor("int64", [7, 1]))),
    "Gather DequantizeLinear",
  );
});

test("those that make new values, or depend on the scale's sign, do not", async () => {
  await assertBecomes(
    q(Pad(dq(rows), [0, 1, 0, 0, 0, 2], 1)),
    "DequantizeLinear Pad QuantizeLinear",
  );
  const linear = Resize(dq(image), null, f32([1, 1, 2, 2]), { mode: "linear" });
  await assertBecomes(q(linear), "DequantizeLinear Resize QuantizeLinear");
  await assertBecomes(MaxPool(dq(image, -1), { kernel_shape: [2, 2] }), "DequantizeLinear MaxPool");
  await assertBecomes(
    Reshape(DequantizeLinear(rows, steps(3)), [-1, 3, 2]),
    "DequantizeLinear Reshape",
  );
});

test("a function of one tensor of bytes is a table", async () => {
  const x = dq(rows);
  await assertBecomes(q(x, 1 / 32, 121), "Lookup");
  await assertBecomes(QuantizeLinear(x, 1 / 32, tensor("int8", 120)), "Lookup");
  await assertBecomes(q(Relu(DequantizeLinear(fed(signed(40)), 0.1))), "Lookup");
  await assertBecomes(q(Mul(x, dq(q(Sigmoid(x), 1 / 256, 0), 1 / 256, 0))), "Lookup");
  await assertBecomes(q(Clip(x, -3.7, 4.2)), "Lookup");
});

test("one of two tensors, or of the position, is not", async () => {
  await assertLacks(q(Mul(dq(rows), dq(bytes("2", 3, 4)))), "Lookup");
  await assertLacks(q(Mul(dq(rows), steps(4))), "Lookup");
  await assertLacks(q(Mul(dq(rows), f32([[[[2]]]]))), "Lookup");
  await assertLacks(q(Relu(dq(rows, fed(f32(0.5))))), "Lookup");
});

test("a sum stays in bytes if it broadcasts, but not if its types differ", async () => {
  await assertBecomes(q(Add(dq(bytes(3, 1), 0.03), dq(rows, 0.011, 7)), 0.04), "QuantizedAdd");
  await assertLacks(q(Add(dq(rows), DequantizeLinear(fed(signed(4)), 1))), "QuantizedAdd");
});

test("scales that do not fit their tensor are still refused", async () => {
  const unfit = DequantizeLinear(signed(4, 5), steps(4), null, { axis: 1 });
  await rejectsWith(evaluate(MatMul(dq(rows), unfit)), "INVALID_INPUT", /scale has shape \[4\]/);
});
