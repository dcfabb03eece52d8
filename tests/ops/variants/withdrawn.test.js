import { f32, filled, i64 } from "../../support/index.js";
import { testRefusals } from "../../support/refusals.js";

const image = filled("float32", [1, 2, 3, 4]);
const on = (x, attrs) => ({ opset: 8, inputs: [x], attrs });
const border = [1, 1, 0, 0];

testRefusals("Crop", [
  ["a node without a border", on(image), /must have 4 entries/, "INVALID_MODEL"],
  ["a scale of one entry", on(image, { border, scale: [1] }), /2 entries/, "INVALID_MODEL"],
  ["what is no batch of images", on(f32([[1]]), { border }), /rank/],
  ["borders that overlap", on(image, { border: [0, 2, 0, 2] }), /border .* does not fit/],
  ["a negative border", on(image, { border: [-1, 0, 0, 0] }), /border .* does not fit/],
  ["a huge border", on(image, { border: [2n ** 62n, 0, 2n ** 62n, 0] }), /does not fit/],
  ["a scale past the image", on(image, { border, scale: [3, 1] }), /scale .* does not fit/],
  ["a negative scale", on(image, { border, scale: [1, -1] }), /scale .* does not fit/],
]);

testRefusals("ImageScaler", [
  ["a bias for other channels", on(image, { bias: [0.5, 1.5, 2.5] }), /has shape \[3\]/],
  ["one bias for two channels", on(image, { bias: [0.5] }), /has shape \[1\]/],
]);

for (const type of ["ScaledTanh", "ParametricSoftplus"]) {
  testRefusals(type, [
    ["a node without beta", on(image, { alpha: 0.5 }), /"beta" is missing/, "INVALID_MODEL"],
  ]);
}

testRefusals("DynamicSlice", [
  ["more starts than ends", { opset: 9, inputs: [image, i64([0, 0]), i64([1])] }, /same length/],
]);
