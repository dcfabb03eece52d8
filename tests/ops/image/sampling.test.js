import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertTensor,
  EXACT,
  f32,
  filled,
  i64,
  model,
  node,
  runOnce,
  runOp,
  tensor,
} from "../../support/index.js";
import { library } from "../../support/library.js";
import { testRefusals } from "../../support/refusals.js";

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

test("NonMaxSuppression needs no memory for the boxes of an empty batch", async () => {
  const inputs = [f32([], [0, 2 ** 28, 4]), f32([], [0, 1, 2 ** 28])];
  assertTensor(await runOp("NonMaxSuppression", { inputs }), i64([], [0, 3]));
});

test("GridSample takes NaN as a coordinate before the input, with few points or many", async () => {
  for (const mode of ["nearest", "linear", "cubic"]) {
    for (const points of [1, 4]) {
      const inputs = [x, filled("float32", [1, 1, points, 2], (i) => (i % 2 === 0 ? NaN : 1))];
      for (const [padding_mode, value] of [
        ["zeros", 0],
        ["border", 3],
      ]) {
        const y = await runOp("GridSample", {
          inputs,
          attrs: { mode, padding_mode, align_corners: 1 },
        });
        assertTensor(
          y,
          filled("float32", [1, 1, 1, points], () => value),
        );
      }
    }
  }
});

test("GridSample finds the nearest pixel to all the digits of a float64 grid", async () => {
  const inputs = [x, tensor("float64", [[[[1e-12, -1]]]])];
  const attrs = { mode: "nearest", align_corners: 1 };
  assertTensor(await runOp("GridSample", { inputs, attrs }), f32([[[[2]]]]));
});

test("GridSample takes a grid that is too large for one table in pieces", async () => {
  for (const [mode, points] of [
    ["linear", 500_001],
    ["cubic", 125_001],
  ]) {
    const data = new Float32Array(2 * points).map((_, i) => (i % 6 === 0 ? 1 : -1));
    const feeds = {
      x: filled("float32", [1, 2, 2, 2]),
      grid: new library.Tensor(data, [1, 1, points, 2]),
    };
    const nodes = [node("GridSample", "x, grid", "y", { mode, align_corners: 1 })];
    const { y } = await runOnce(model({ inputs: feeds, nodes, outputs: ["y"] }), feeds);
    const expected = (i) => (i < points ? 0 : 4) + ((i % points) % 3 === 0 ? 1 : 0);
    assert.equal(
      y.data.findIndex((value, i) => value !== expected(i)),
      -1,
    );
  }
});

test("RoiAlign passes over the samples of a huge region that lie outside the input", async () => {
  const side = 2 ** 20;
  const inputs = [
    filled("float32", [1, 1, 2, 2], () => side ** 2),
    f32([[-side / 2, -side / 4, side / 2, 0.75 * side]]),
    i64([0]),
  ];
  // Along each axis, the samples at -1, 0, 1 and 2 read the input.
  assertTensor(await runOp("RoiAlign", { inputs }), f32([[[[16]]]]));
});

test("DeformConv keeps the digits of float64", async () => {
  const f64 = (...values) => tensor("float64", [[values]]);
  const inputs = [f64(1, 3), f64(1 + 2 ** -40), f64(2 ** -40, 0)];
  assertTensor(
    await runOp("DeformConv", { inputs }),
    f64(1 + 3 * 2 ** -40, 3 + 3 * 2 ** -40),
    EXACT,
  );
});
