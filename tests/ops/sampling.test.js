import { test } from "node:test";
import { assertTensor, f32, filled, i64, runOp } from "../support/index.js";
import { testRefusals } from "../support/refusals.js";

const x = filled("float32", [1, 1, 2, 2], (index) => index + 1);
const region = f32([[0, 0, 1, 1]]);

testRefusals("GridSample", [
  ["points of another rank", { inputs: [x, f32([[[[0]]]])] }, /does not fit/],
  ["an empty input", { inputs: [f32([], [1, 1, 0, 2]), f32([[[[0, 0]]]])] }, /empty/],
]);
testRefusals("AffineGrid", [
  ["matrices of another shape", { inputs: [f32([[[1]]]), i64([1, 1, 2, 2])] }, /\[1,2,3\]/],
]);
testRefusals("RoiAlign", [
  ["an image past the batch", { inputs: [x, region, i64([1])] }, /batch index 1/],
  ["an endless region", { inputs: [x, f32([[0, 0, Infinity, 1]]), i64([0])] }, /limit/, "LIMIT"],
  [
    "no bins",
    { inputs: [x, region, i64([0])], attrs: { output_width: 0 } },
    /positive/,
    "INVALID_MODEL",
  ],
]);
testRefusals("MaxRoiPool", [
  [
    "an image before the batch",
    { inputs: [x, f32([[-1, 0, 0, 1, 1]])], attrs: { pooled_shape: [1, 1] } },
    /batch index -1/,
  ],
]);
testRefusals("DeformConv", [
  ["offsets of another shape", { inputs: [x, x, x] }, /\[1,8,1,1\]/],
  ["weights for other channels", { inputs: [x, filled("float32", [1, 2, 1, 1]), x] }, /do not fit/],
]);
testRefusals("Col2Im", [
  [
    "another number of blocks",
    { inputs: [f32([[[1, 2]]]), i64([2, 2]), i64([1, 1])] },
    /does not hold/,
  ],
  ["an empty block", { inputs: [f32([[[1]]]), i64([1, 1]), i64([0, 1])] }, /kernel/],
]);

const boxes = f32([[[0, 0, 1, 1]]]);

testRefusals("NonMaxSuppression", [
  ["scores for other boxes", { inputs: [boxes, f32([[[1, 2]]])] }, /\[1,2,4\]/],
  ["a threshold above 1", { inputs: [boxes, f32([[[1]]]), i64([1]), f32([2])] }, /iou_threshold/],
]);

test("GridSample reads the padding at endless coordinates", async () => {
  const inputs = [x, f32([Infinity, -1, -1e30, 1], [1, 1, 2, 2])];
  for (const mode of ["nearest", "linear", "cubic"]) {
    const sample = (padding_mode) =>
      runOp("GridSample", { inputs, attrs: { mode, padding_mode, align_corners: 1 } });
    assertTensor(await sample("zeros"), f32([[[[0, 0]]]]));
    assertTensor(await sample("border"), f32([[[[2, 3]]]]));
  }
});

test("NonMaxSuppression takes empty limits as none", async () => {
  const inputs = [boxes, f32([[[-1]]]), i64([1]), f32([]), f32([])];
  assertTensor(await runOp("NonMaxSuppression", { inputs }), i64([[0, 0, 0]]));
});
