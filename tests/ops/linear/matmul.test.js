import { test } from "node:test";
import { assertTensor, f32, i64, runOp } from "../../support/index.js";
import { testRefusals } from "../../support/refusals.js";

const row = f32([[1, 2]]);
const column = f32([[3], [4]]);

for (const type of ["MatMul", "Gemm"]) {
  testRefusals(type, [
    ["inner dimensions that differ", { inputs: [row, row] }, /2 columns, but B has 1 rows/],
    ["operands of two types", { inputs: [row, i64([[3], [4]])] }, /same type/],
  ]);
}
testRefusals("MatMul", [
  ["a scalar", { inputs: [f32(1), row] }, /scalar/],
  [
    "batches that do not broadcast",
    { inputs: [f32([[[1]], [[2]]]), f32([[[1]], [[2]], [[3]]])] },
    /broadcast/,
  ],
]);
testRefusals("Gemm", [
  ["a vector", { inputs: [f32([1, 2]), column] }, /rank 2/],
  ["a C that is larger than the product", { inputs: [row, column, row] }, /C has shape \[1,2\]/],
  [
    "broadcast after opset 6",
    { opset: 7, inputs: [row, column, f32([1])], attrs: { broadcast: 1 } },
    /broadcast/,
    "INVALID_MODEL",
  ],
]);

test("int64 products keep all their bits", async () => {
  const inputs = [i64([[2n ** 60n + 1n, 1n]]), i64([[3], [4]])];
  for (const type of ["MatMul", "Gemm"]) {
    assertTensor(await runOp(type, { inputs }), i64([[3n * 2n ** 60n + 7n]]));
  }
});

test("Gemm does not read C when beta is 0", async () => {
  const y = await runOp("Gemm", { inputs: [row, column, f32([Number.NaN])], attrs: { beta: 0 } });
  assertTensor(y, f32([[11]]));
});

test("an infinity stays in its own row and column", async () => {
  const a = f32([[Infinity], [1]]);
  const y = await runOp("MatMul", { inputs: [a, f32([[1, 0, -1, 2, 3]])] });
  assertTensor(
    y,
    f32([
      [Infinity, Number.NaN, -Infinity, Infinity, Infinity],
      [1, 0, -1, 2, 3],
    ]),
  );
});
