import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertTensor,
  f32,
  filled,
  i64,
  model,
  node,
  runOnce,
  runOp,
} from "../../support/index.js";
import { library } from "../../support/library.js";
import { testRefusals } from "../../support/refusals.js";

const x = f32([[1, 2]]);
const scaled = (scales, attrs) => ({ inputs: [x, null, f32(scales)], attrs });
const sized = (sizes) => ({ inputs: [x, null, null, i64(sizes)] });
const crop = { coordinate_transformation_mode: "tf_crop_and_resize" };

testRefusals("Resize", [
  ["too few scales", scaled([2]), /scales has 1/],
  ["a scale of 0", scaled([1, 0]), /positive/],
  ["a scale of NaN", scaled([1, NaN]), /positive/],
  ["too large a scale", scaled([1, 1e30]), /limit/, "LIMIT"],
  ["too few sizes", sized([2]), /sizes is \[2\]/],
  ["a negative size", sized([1, -1]), /resized to -1/],
  ["a size that is small only in 32 bits", sized([1, 2 ** 32 + 2]), /limit/, "LIMIT"],
  ["to make something of nothing", { inputs: [f32([]), null, null, i64([2])] }, /length 0/],
  ["an axis that is named twice", scaled([2, 2], { axes: [1, -1] }), /twice/],
  ["a short roi", { inputs: [x, f32([0, 1]), f32([1, 2])], attrs: crop }, /roi has 2/],
  ["an unknown mode", scaled([1, 2], { mode: "area" }), /"area"/, "INVALID_MODEL"],
]);
testRefusals("Upsample", [["to shrink", { opset: 9, inputs: [x, f32([1, 0.5])] }, /at least 1/]]);

test("a scale means the number that its float32 is nearest to", async () => {
  const y = await runOp("Resize", { inputs: [filled("float32", [10]), null, f32([0.7])] });
  assertTensor(y, f32([0, 2, 3, 4, 6, 7, 9]));
});

test("an infinity does not reach outputs that give it no weight", async () => {
  const attrs = { mode: "linear", coordinate_transformation_mode: "asymmetric" };
  const y = await runOp("Resize", { inputs: [f32([1, Infinity]), null, f32([2])], attrs });
  assertTensor(y, f32([1, Infinity, Infinity, Infinity]));
});

test("a whole scale is exact on an axis too long for float32 to count", async () => {
  const data = new Uint8Array(5_592_407).map((_, index) => index);
  const feeds = { x: new library.Tensor("uint8", data) };
  const attrs = { coordinate_transformation_mode: "asymmetric", nearest_mode: "floor" };
  const nodes = [node("Resize", ["x", "", "scales"], "y", attrs)];
  const bytes = model({ inputs: feeds, initializers: { scales: f32([3]) }, nodes, outputs: ["y"] });
  const { y } = await runOnce(bytes, feeds);
  assert.deepEqual(y.dims, [3 * data.length]);
  assert.deepEqual([...y.data.slice(-6)], [85, 85, 85, 86, 86, 86]);
});
