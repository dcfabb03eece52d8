import assert from "node:assert/strict";
import { test } from "node:test";
import { assertTensor, f32, filled, model, node, runOp } from "../../support/index.js";
import { bytesHeldBy } from "../../support/memory.js";
import { testRefusals } from "../../support/refusals.js";

const x = f32([[[1, 2, 3]]]);
const w = f32([[[1, 1]]]);

for (const type of ["Conv", "ConvTranspose"]) {
  const conv = (attrs, inputs = [x, w]) => ({ inputs, attrs });
  testRefusals(type, [
    ["an unknown auto_pad", conv({ auto_pad: "SAME" }), /"SAME"/, "INVALID_MODEL"],
    ["a group of 0", conv({ group: 0 }), /group is 0/, "INVALID_MODEL"],
    ["a stride of 0", conv({ strides: [0] }), /strides/, "INVALID_MODEL"],
    ["a dilation of 0", conv({ dilations: [0] }), /dilations/, "INVALID_MODEL"],
    ["a negative pad", conv({ pads: [-1, 0] }), /pads/, "INVALID_MODEL"],
    ["strides of another rank", conv({ strides: [1, 1] }), /spatial axes/],
    ["a kernel_shape unlike the weights", conv({ kernel_shape: [3] }), /kernel_shape/],
    ["a group that does not divide the weights", conv({ group: 2 }), /group 2/],
    ["an input without spatial axes", conv({}, [f32([[1]]), f32([[1]])]), /spatial axis/],
    ["weights of another rank", conv({}, [x, f32([[[[1]]]])]), /rank 3/],
    ["other channels than the weights have", conv({}, [f32([[[1], [2]]]), w]), /2 channels/],
    ["a bias of another length", conv({}, [x, w, f32([1, 2])]), /input 2 has shape \[2\]/],
    [
      "pads past the limit",
      conv({ dilations: [2 ** 31 - 1], pads: [2 ** 30, 2 ** 30] }),
      /limit/,
      "LIMIT",
    ],
  ]);
}
testRefusals("Conv", [
  ["a window longer than the input", { inputs: [x, w], attrs: { dilations: [3] } }, /does not fit/],
]);
testRefusals("ConvTranspose", [
  ["pads longer than the output", { inputs: [x, w], attrs: { pads: [3, 3] } }, /pads remove/],
]);
testRefusals("com.microsoft.FusedConv", [
  [
    "an unknown activation",
    { inputs: [x, w], attrs: { activation: "Elu" } },
    /"Elu"/,
    "INVALID_MODEL",
  ],
  [
    "Clip without its bounds",
    { inputs: [x, w], attrs: { activation: "Clip" } },
    /2 activation_params/,
    "INVALID_MODEL",
  ],
]);

test("Conv takes a stride and pads far longer than its input", async () => {
  const attrs = { strides: [2 ** 29], pads: [2 ** 29, 2 ** 29] };
  for (const channels of [1, 4]) {
    const each = (value) => Array(channels).fill(value);
    const inputs = [f32([each([1, 2, 3])]), f32(each([[1, 1]]))];
    const y = await runOp("Conv", { inputs, attrs: { ...attrs, group: channels } });
    assertTensor(y, f32([each([0, 3, 0])]));
  }
});

test("ConvTranspose gives the bias to outputs that no tap reaches", async () => {
  const y = await runOp("ConvTranspose", { inputs: [x, w, f32([10])], attrs: { strides: [3] } });
  assertTensor(y, f32([[[11, 11, 10, 12, 12, 10, 13, 13]]]));
});

test("FusedConv broadcasts its residual", async () => {
  const inputs = [x, w, f32([0]), f32([[[-4]], [[1]]])];
  const y = await runOp("com.microsoft.FusedConv", { inputs, attrs: { activation: "Relu" } });
  assertTensor(y, f32([[[0, 1]], [[4, 6]]]));
});

test("ConvTranspose holds little more than its weights, however many phases they have", async () => {
  const weights = filled("float32", [1, 1, 500, 500]);
  const bytes = model({
    inputs: { x: "float32[1,1,h,w]" },
    initializers: { weights },
    nodes: [node("ConvTranspose", "x, weights", "y", { strides: [500, 500] })],
    outputs: ["y"],
  });
  assert.ok((await bytesHeldBy(bytes)) < 2 * weights.data.byteLength);
});

test("ConvTranspose finds the tap of each of very many phases", async () => {
  const taps = 30_001;
  const inputs = [f32([[[1]]]), filled("float32", [1, 1, taps])];
  const y = await runOp("ConvTranspose", { inputs, attrs: { strides: [taps], dilations: [2] } });
  assertTensor(
    y,
    filled("float32", [1, 1, 2 * taps - 1], (i) => (i % 2 === 0 ? i / 2 : 0)),
  );
});
