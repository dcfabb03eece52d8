import { test } from "node:test";
import { assertTensor, f32, i64, runOp } from "../../support/index.js";
import { testRefusals } from "../../support/refusals.js";

testRefusals("ConstantOfShape", [
  ["a negative dimension", { inputs: [i64([2, -1])] }, /negative/],
  ["too many elements", { inputs: [i64([2 ** 16, 2 ** 16])] }, /limit/, "LIMIT"],
  [
    "two values",
    { inputs: [i64([2])], attrs: { value: f32([1, 2]) } },
    /one element/,
    "INVALID_MODEL",
  ],
]);
testRefusals("Range", [
  ["a delta of 0", { inputs: [i64(0), i64(1), i64(0)] }, /delta/],
  ["NaN", { inputs: [f32(0), f32(NaN), f32(1)] }, /no number of elements/],
  ["an endless range", { inputs: [f32(0), f32(Infinity), f32(1)] }, /limit/, "LIMIT"],
  ["all of int64", { inputs: [i64(-(2n ** 63n)), i64(2n ** 63n - 1n), i64(1)] }, /limit/, "LIMIT"],
]);
testRefusals("OneHot", [
  ["a negative depth", { inputs: [i64([0]), i64(-1), f32([0, 1])] }, /depth/],
  ["one value", { inputs: [i64([0]), i64(2), f32([1])] }, /two elements/],
]);
testRefusals("EyeLike", [["a vector", { inputs: [f32([1, 2])] }, /rank 2/]]);
testRefusals("Trilu", [["a vector", { inputs: [f32([1, 2])] }, /matrices/]]);

test("OneHot counts from the end since opset 11", async () => {
  const inputs = [i64([-1]), i64(2), f32([0, 1])];
  assertTensor(await runOp("OneHot", { opset: 9, inputs }), f32([[0, 0]]));
  assertTensor(await runOp("OneHot", { opset: 11, inputs }), f32([[0, 1]]));
});
