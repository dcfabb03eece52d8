import { test } from "node:test";
import { assertTensor, f32, i64, runOp } from "../../support/index.js";
import { testRefusals } from "../../support/refusals.js";

const x = f32([1, 2, 3]);

testRefusals("Pad", [
  ["too few pads", { inputs: [x, i64([1])] }, /2 entries/],
  ["a crop of more than there is", { inputs: [x, i64([-2, -2])] }, /remove more/],
  ["a list as the value", { inputs: [x, i64([1, 1]), f32([1, 2])] }, /constant_value/],
  [
    "to repeat the edge of nothing",
    { inputs: [f32([]), i64([1, 1])], attrs: { mode: "edge" } },
    /empty axis/,
  ],
  [
    "an unknown mode",
    { inputs: [x, i64([1, 1])], attrs: { mode: "circular" } },
    /circular/,
    "INVALID_MODEL",
  ],
  ["too many elements", { inputs: [x, i64([2 ** 32, 0])] }, /limit/, "LIMIT"],
]);
testRefusals("CenterCropPad", [
  ["too many sizes", { inputs: [x, i64([1, 1])] }, /shape is \[1,1\]/],
  ["a negative size", { inputs: [x, i64([-1])] }, /negative/],
]);

test("Pad takes an empty value as none", async () => {
  assertTensor(await runOp("Pad", { inputs: [x, i64([1, 0]), f32([])] }), f32([0, 1, 2, 3]));
});

test("Pad never wraps what it crops", async () => {
  const y = await runOp("Pad", { inputs: [x, i64([-1, 2])], attrs: { mode: "wrap" } });
  assertTensor(y, f32([2, 3, 2, 3]));
});

test("Pad wraps at opset 18, where PyTorch writes that mode", async () => {
  const y = await runOp("Pad", { opset: 18, inputs: [x, i64([1, 2])], attrs: { mode: "wrap" } });
  assertTensor(y, f32([3, 1, 2, 3, 1, 2]));
});
