import { test } from "node:test";
import { assertTensor, f32 } from "../../support/index.js";
import { assertBecomes, assertLacks, evaluate, fed, input, op } from "../expressions.js";

const { Add, Clip, Div, Erf, HardSigmoid, Mul, Pow, Sigmoid, Softplus, Tanh } = op;
const x = input("2", 9);
const cubic = (cube, factor = 0.044715) => Tanh(Mul(Add(x, Mul(cube, factor)), 0.7978846));

test("GELU is found wherever its half is", async () => {
  const gate = Add(Erf(Div(x, Math.SQRT2)), 1);
  await assertBecomes(Mul(Mul(x, gate), 0.5), "Gelu");
  await assertBecomes(Mul(Mul(0.5, x), gate), "Gelu");
  await assertBecomes(Mul(x, Mul(0.5, Add(1, Erf(Mul(x, Math.SQRT1_2))))), "Gelu");
});

test("GELU's tanh form is found with a power or with products", async () => {
  await assertBecomes(Mul(Mul(x, 0.5), Add(cubic(Pow(x, 3)), 1)), "Gelu");
  await assertBecomes(Mul(0.5, Mul(x, Add(1, cubic(Mul(x, Mul(x, x)))))), "Gelu");
});

test("other constants, or another operand, make no GELU", async () => {
  await assertLacks(Mul(Mul(x, Add(Erf(Div(x, 1.41)), 1)), 0.5), "Gelu");
  await assertLacks(Mul(Mul(x, Add(Erf(Div(x, Math.SQRT2)), 2)), 0.5), "Gelu");
  await assertLacks(Mul(Mul(x, 0.5), Add(cubic(Pow(x, 3), 0.05), 1)), "Gelu");
  await assertLacks(Mul(Mul(input(2, 9), Add(Erf(Div(x, Math.SQRT2)), 1)), 0.5), "Gelu");
});

test("a constant that raises the rank is kept", async () => {
  await assertLacks(Mul(x, Sigmoid(Mul(x, f32([[[1.702]]])))), "Swish");
});

test("SiLU, quick GELU and Mish are found", async () => {
  await assertBecomes(Mul(x, Sigmoid(x)), "Swish");
  await assertBecomes(Mul(Sigmoid(Mul(x, 1.702)), x), "Swish");
  await assertBecomes(Mul(x, Tanh(Softplus(x))), "Mish");
  await assertLacks(Mul(x, Sigmoid(Add(x, 1))), "Swish");
});

test("hard-swish is found as PyTorch, Paddle and TensorFlow spell it", async () => {
  await assertBecomes(Mul(x, HardSigmoid(x, { alpha: 1 / 6 })), "HardSwish");
  await assertBecomes(Div(Mul(x, Clip(Add(x, 3), 0, 6)), 6), "HardSwish");
  await assertBecomes(Mul(x, Mul(Clip(Add(x, 3), 0, 6), 1 / 6)), "HardSwish");
  await assertLacks(Mul(x, HardSigmoid(x)), "HardSwish");
  await assertLacks(Div(Mul(x, Clip(Add(x, 2), 0, 6)), 6), "HardSwish");
});

test("NaN and infinities come out as they do of the spelled-out forms", async () => {
  const odd = fed(f32([Number.NaN, Infinity, -Infinity, 0, 1e30, -1e30]));
  await evaluate([
    Mul(odd, Sigmoid(odd)),
    Mul(odd, Tanh(Softplus(odd))),
    Div(Mul(odd, Clip(Add(odd, 3), 0, 6)), 6),
    Mul(Mul(odd, Add(Erf(Div(odd, Math.SQRT2)), 1)), 0.5),
  ]);
});

test("GELU is found where it is written with erfc", async () => {
  const erfc = (value) => op.Sub(1, Erf(value));
  await assertBecomes(Mul(Mul(0.5, x), erfc(Mul(op.Neg(x), Math.SQRT1_2))), "Gelu");
  await assertLacks(Mul(Mul(0.5, x), erfc(Mul(x, Math.SQRT1_2))), "Gelu");
});

test("clamps in a row are one Clip", async () => {
  await assertBecomes(op.Min(op.Relu(x), 1), "Clip");
  await assertBecomes(op.Max(op.Min(x, -1), 0.5), "Clip");
  await assertLacks(op.Min(op.Relu(x), Number.NaN), "Clip");
  await assertLacks(op.Min(op.Relu(x), input(9)), "Clip");
});

test("the larger of x and a fraction of it is a LeakyRelu", async () => {
  await assertBecomes(op.Max(Mul(0.1, x), x), "LeakyRelu");
  await assertLacks(op.Max(Mul(1.5, x), x), "LeakyRelu");
  await assertLacks(op.Max(Mul(0.1, x), input(2, 9)), "LeakyRelu");
});

test("a bound that a Clip leaves out lets infinities pass once it is fused", async () => {
  const column = fed(f32([[Infinity], [-Infinity]]));
  const [merged, fused, old] = [
    ...(await evaluate([Clip(op.Relu(column), 1), Clip(op.MatMul(column, f32([[1]])), null, 2)])),
    ...(await evaluate(Clip(op.Relu(column), { min: 0.5 }), { opset: 6 })),
  ];
  assertTensor(merged, f32([[Infinity], [1]]));
  assertTensor(fused, f32([[2], [-Infinity]]));
  assertTensor(old, f32([[3.4028235e38], [0.5]]));
});
