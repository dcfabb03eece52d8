import { test } from "node:test";
import { assertTensor, f32, filled, i64, runOp } from "../../support/index.js";
import { testRefusals } from "../../support/refusals.js";

const x = filled("float32", [2, 3]);

testRefusals("Slice", [
  ["a step of 0", { inputs: [x, i64([0]), i64([1]), i64([0]), i64([0])] }, /steps is \[0\]/],
  ["lists of different lengths", { inputs: [x, i64([0]), i64([1, 1])] }, /same length/],
  ["an axis past the rank", { inputs: [x, i64([0]), i64([1]), i64([2])] }, /axis 2/],
  ["an axis that is named twice", { inputs: [x, i64([0, 0]), i64([1, 1]), i64([1, -1])] }, /twice/],
]);
testRefusals("Expand", [
  ["a shape that does not broadcast", { inputs: [x, i64([2, 2])] }, /broadcast/],
  ["a negative dimension", { inputs: [x, i64([-1, 2, 3])] }, /negative/],
  ["too many elements", { inputs: [x, i64([2 ** 32, 2, 3])] }, /limit/, "LIMIT"],
]);
testRefusals("Tile", [
  ["too few repeats", { inputs: [x, i64([2])] }, /rank 2/],
  ["negative repeats", { inputs: [x, i64([1, -1])] }, /negative/],
  ["too many elements", { inputs: [x, i64([2 ** 32 + 1, 1])] }, /limit/, "LIMIT"],
]);
testRefusals("Concat", [
  [
    "other dimensions that differ",
    { inputs: [x, f32([[1, 2]])], attrs: { axis: 0 } },
    /\[2,3\] and \[1,2\]/,
  ],
  ["ranks that differ", { inputs: [x, f32([1, 2])], attrs: { axis: 1 } }, /\[2,3\] and \[2\]/],
  ["scalars", { inputs: [f32(1), f32(2)], attrs: { axis: 0 } }, /axis 0/],
  ["a node without an axis", { inputs: [x, x] }, /axis/, "INVALID_MODEL"],
]);
testRefusals("Split", [
  ["lengths with another sum", { inputs: [x, i64([1, 2])], outputs: 2 }, /add up to 2/],
  ["a negative length", { inputs: [x, i64([-1, 3])], outputs: 2 }, /add up to 2/],
  [
    "uneven parts before opset 18",
    { opset: 13, inputs: [x], attrs: { axis: 1 }, outputs: 2 },
    /length 3/,
  ],
  [
    "a wrong num_outputs",
    { inputs: [x], attrs: { num_outputs: 3 }, outputs: 2 },
    /num_outputs/,
    "INVALID_MODEL",
  ],
]);

test("Slice runs backwards to INT64_MIN", async () => {
  const inputs = [f32([1, 2, 3]), i64([-1]), i64([-(2n ** 63n)]), i64([0]), i64([-1])];
  assertTensor(await runOp("Slice", { inputs }), f32([3, 2, 1]));
});
