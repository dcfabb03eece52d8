import { test } from "node:test";
import { assertTensor, f32, filled, i64, runOp } from "../../support/index.js";
import { testRefusals } from "../../support/refusals.js";

const x = filled("float32", [2, 3]);

testRefusals("Reshape", [
  ["another number of elements", { inputs: [x, i64([4, 2])] }, /\[4,2\]/],
  ["two open dimensions", { inputs: [x, i64([-1, -1])] }, /only one -1/],
  ["an open dimension that is no whole number", { inputs: [x, i64([4, -1])] }, /cannot hold/],
  ["a copy of a dimension that is not there", { inputs: [x, i64([2, 3, 0])] }, /dimension 2/],
  ["other negative dimensions", { inputs: [x, i64([-2, -3])] }, /negative/],
  [
    "a product that is right only in 32 bits",
    { inputs: [x, i64([2 ** 32 + 2, 3])] },
    /limit/,
    "LIMIT",
  ],
]);
testRefusals("Flatten", [["an axis past the rank", { inputs: [x], attrs: { axis: 3 } }, /axis 3/]]);
testRefusals("Squeeze", [["a long axis", { inputs: [x, i64([1])] }, /axis 1 has length 3/]]);
testRefusals("Unsqueeze", [
  ["an axis that is named twice", { inputs: [x, i64([0, -4])] }, /twice/],
  ["an axis past the new rank", { inputs: [x, i64([3])] }, /axis 3/],
]);
testRefusals("Transpose", [
  ["a short perm", { inputs: [x], attrs: { perm: [0] } }, /perm is \[0\]/],
  ["an axis that is named twice", { inputs: [x], attrs: { perm: [1, 1] } }, /twice/],
]);

const image = filled("float32", [1, 6, 2, 3]);

testRefusals("DepthToSpace", [
  ["channels that fill no block", { inputs: [image], attrs: { blocksize: 2 } }, /channel count/],
  ["a blocksize of 0", { inputs: [image], attrs: { blocksize: 0 } }, /blocksize/, "INVALID_MODEL"],
]);
testRefusals("SpaceToDepth", [
  ["a width that fills no block", { inputs: [image], attrs: { blocksize: 2 } }, /width/],
  ["a matrix", { inputs: [x], attrs: { blocksize: 1 } }, /rank 4/],
]);

test("Reshape finds the open dimension of an empty batch", async () => {
  const y = await runOp("Reshape", { inputs: [f32([], [0, 2, 3]), i64([0, -1])] });
  assertTensor(y, f32([], [0, 6]));
});
