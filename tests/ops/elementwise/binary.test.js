import { test } from "node:test";
import {
  assertTensor,
  EXACT,
  f32,
  filled,
  i64,
  rejectsWith,
  runOp,
  tensor,
} from "../../support/index.js";

const zeros = (...dims) => filled("float32", dims, () => 0);
const INT64_MIN = -(2n ** 63n);

test("shapes that do not broadcast are named", async () => {
  for (const operator of ["Add", "Less", "Max", "Pow", "PRelu", "Sum"]) {
    const inputs = [zeros(2, 3), zeros(2)];
    await rejectsWith(runOp(operator, { inputs }), "INVALID_INPUT", /\[2\].*broadcast/);
  }
  const inputs = [tensor("bool", [1, 0]), zeros(3), zeros(1)];
  await rejectsWith(runOp("Where", { inputs }), "INVALID_INPUT", /broadcast/);
});

test("old opsets broadcast only when asked, and within the first operand", async () => {
  const inputs = [zeros(2, 3), zeros(3)];
  await rejectsWith(runOp("Add", { opset: 6, inputs }), "INVALID_INPUT", /"broadcast" is not set/);
  const attrs = { broadcast: 1, axis: 2 };
  await rejectsWith(runOp("Add", { opset: 6, inputs, attrs }), "INVALID_INPUT", /axis 2/);
  await rejectsWith(runOp("Sum", { opset: 6, inputs }), "INVALID_INPUT", /must have shape/);
  await rejectsWith(runOp("Add", { opset: 7, inputs, attrs }), "INVALID_MODEL", /no attribute/);
});

test("operands of different types are refused", async () => {
  for (const operator of ["Mul", "Equal", "Min"]) {
    const inputs = [f32([1]), i64([1])];
    await rejectsWith(runOp(operator, { inputs }), "INVALID_INPUT", /same type/);
  }
  await rejectsWith(runOp("And", { inputs: [f32([1]), f32([1])] }), "INVALID_INPUT", /float32/);
});

test("an integer divided by zero is an error", async () => {
  for (const type of ["int8", "uint16", "int32", "int64", "uint64"]) {
    const inputs = [tensor(type, [6, 0]), tensor(type, [3, 0])];
    for (const [operator, attrs] of [["Div"], ["Mod"], ["Mod", { fmod: 1 }]]) {
      await rejectsWith(runOp(operator, { inputs, attrs }), "INVALID_INPUT", /divided by zero/);
    }
  }
});

test("the least integer divided by -1 wraps", async () => {
  for (const [type, least] of Object.entries({ int32: -(2 ** 31), int64: INT64_MIN })) {
    const inputs = [tensor(type, [least]), tensor(type, [-1])];
    assertTensor(await runOp("Div", { inputs }), tensor(type, [least]));
    assertTensor(await runOp("Mod", { inputs }), tensor(type, [0]));
  }
});

test("a float divided by zero follows IEEE 754", async () => {
  const y = await runOp("Div", { inputs: [f32([1, 1, 0]), f32([0, -0, 0])] });
  assertTensor(y, f32([Infinity, -Infinity, NaN]), EXACT);
});

test("a huge integer exponent takes no longer than a small one", async () => {
  const inputs = [i64([1, -1, 0, 2]), i64(2n ** 63n - 1n)];
  assertTensor(await runOp("Pow", { inputs }), i64([1, -1, 0, 0]));
});

test("unknown values of attributes are refused", async () => {
  const inputs = [tensor("uint8", [1]), tensor("uint8", [1])];
  await rejectsWith(runOp("Mod", { inputs, attrs: { fmod: 2 } }), "INVALID_MODEL", /fmod is 2/);
  await rejectsWith(runOp("BitShift", { inputs }), "INVALID_MODEL", /direction/);
  const attrs = { direction: "UP" };
  await rejectsWith(runOp("BitShift", { inputs, attrs }), "INVALID_MODEL", /UP/);
});
