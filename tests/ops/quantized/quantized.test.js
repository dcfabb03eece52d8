import { test } from "node:test";
import { assertTensor, f32, filled, rejectsWith, runOp, tensor } from "../../support/index.js";

const u8 = (...dims) => filled("uint8", dims);
const s8 = (...dims) => filled("int8", dims);
const scales = (...dims) => filled("float32", dims, () => 0.5);
const grid = [scales(), u8()];

const refuses = (type, inputs, pattern, attrs) =>
  rejectsWith(runOp(type, { inputs, attrs }), "INVALID_INPUT", pattern);
const refusesModel = (type, inputs, pattern, attrs) =>
  rejectsWith(runOp(type, { inputs, attrs }), "INVALID_MODEL", pattern);

test("a scale must fit the tensor, and the zero point the scale", async () => {
  await refuses("QuantizeLinear", [scales(2, 3), scales(2)], /axis 1 of the input needs \[3\]/);
  await refuses("QuantizeLinear", [scales(2, 3), scales(3)], /axis/, { axis: 2 });
  await refuses("QuantizeLinear", [scales(2, 3), scales(3), u8(2)], /zero point has shape \[2\]/);
  await refuses("DequantizeLinear", [u8(2, 5), scales(2, 2)], /needs \[2,3\]/, { block_size: 2 });
  await refuses("DequantizeLinear", [u8(2), scales(), s8()], /same type/);
  await refuses("QuantizeLinear", [scales(2), ...grid], /output_dtype is int8/, {
    output_dtype: 3,
  });
  await refusesModel("QuantizeLinear", [scales(2), scales()], /block_size/, { block_size: -1 });
});

test("NaN is quantized to the lowest value, and has no part in a dynamic range", async () => {
  const x = f32([Number.NaN, -51, 204]);
  assertTensor(
    await runOp("QuantizeLinear", { inputs: [x, f32(1), s8()] }),
    tensor("int8", [-128, -51, 127]),
  );
  const [y, scale] = await runOp("DynamicQuantizeLinear", { inputs: [x], outputs: 3 });
  assertTensor(y, tensor("uint8", [0, 0, 255]));
  assertTensor(scale, f32(1));
});

test("an integer matrix product checks its shapes", async () => {
  await refuses("MatMulInteger", [u8(2, 3), u8(4, 2)], /3 columns, but B has 4 rows/);
  await refuses("MatMulInteger", [u8(), u8(4, 2)], /scalar/);
  await refuses("MatMulInteger", [u8(2, 1, 3), u8(3, 3, 2)], /broadcast/);
  await refuses("MatMulInteger", [u8(2, 3), u8(3, 4), u8(3)], /input's zero point has shape/);
  await refuses(
    "MatMulInteger",
    [u8(2, 3), u8(3, 4), null, u8(3)],
    /weights' zero point has shape/,
  );
  await refuses(
    "MatMulInteger",
    [u8(3, 3), u8(3, 3), null, u8(3, 1)],
    /weights' zero point has shape/,
  );
  await refuses(
    "QLinearMatMul",
    [u8(2, 3), ...grid, u8(3, 4), scales(0), u8(), ...grid],
    /weights' scale/,
  );
});

test("an integer product checks its types", async () => {
  await refuses("MatMulInteger", [u8(2, 3), scales(3, 4)], /weights may not have type float32/);
  await refuses(
    "MatMulInteger",
    [u8(2, 3), s8(3, 4), null, u8()],
    /zero point may not have type uint8/,
  );
  await refuses(
    "QLinearMatMul",
    [u8(2, 3), u8(), u8(), u8(3, 4), ...grid, ...grid],
    /scale may not/,
  );
  const conv = [u8(1, 1, 3), ...grid, u8(2, 1, 1), ...grid, ...grid];
  await refuses("QLinearConv", [...conv, scales(2)], /bias may not have type float32/);
});

test("a sum past 32 bits wraps", async () => {
  const largest = (...dims) => filled("uint8", dims, () => 255);
  const y = await runOp("MatMulInteger", { inputs: [largest(1, 40_000), largest(40_000, 1)] });
  assertTensor(y, tensor("int32", [[40_000 * 255 * 255 - 2 ** 32]]));
});

test("an integer convolution checks its shapes", async () => {
  const x = u8(1, 4, 5, 5);
  await refuses("ConvInteger", [x, u8(2, 3, 1, 1)], /do not fit an input with 4 channels/);
  await refuses("ConvInteger", [x, u8(3, 2, 1, 1)], /in 2 groups/, { group: 2 });
  await refuses("ConvInteger", [x, u8(2, 4, 1)], /rank 4/);
  await refuses("ConvInteger", [x, u8(2, 4, 6, 6)], /kernel|window/);
  await refuses(
    "ConvInteger",
    [x, u8(2, 4, 1, 1), u8(4)],
    /input's zero point may not have shape \[4\]/,
  );
  await refuses("ConvInteger", [x, u8(2, 4, 1, 1), null, u8(4)], /with 2 output channels/);
  const bias = filled("int32", [1]);
  await refuses(
    "QLinearConv",
    [x, ...grid, u8(2, 4, 1, 1), ...grid, ...grid, bias],
    /bias may not have shape/,
  );
  await refusesModel("ConvInteger", [x, u8(2, 4, 1, 1)], /group is 0/, { group: 0 });
});

test("an integer convolution takes no memory for padding that it steps over", async () => {
  const x = tensor("uint8", [7], [1, 1, 1, 1]);
  const zero = tensor("uint8", 2);
  const strided = await runOp("ConvInteger", {
    inputs: [x, tensor("uint8", [3], [1, 1, 1, 1]), zero],
    attrs: { pads: [1e8, 1e8, 0, 0], strides: [1e8, 1e8] },
  });
  assertTensor(strided, tensor("int32", [0, 0, 0, 15], [1, 1, 2, 2]));
  const dilated = await runOp("ConvInteger", {
    inputs: [x, tensor("uint8", [1, 2, 3, 4], [1, 1, 2, 2]), zero],
    attrs: { pads: [1e8, 0, 0, 1e8], dilations: [1e8, 1e8] },
  });
  assertTensor(dilated, tensor("int32", [15], [1, 1, 1, 1]));
});

test("an integer convolution without channels takes no memory for its kernel", async () => {
  const inputs = [u8(1, 0, 3e4, 3e4), u8(2, 0, 3e4, 3e4)];
  assertTensor(await runOp("ConvInteger", { inputs }), tensor("int32", [0, 0], [1, 2, 1, 1]));
});

test("QuantizeLinear keeps all digits of an int32 where it divides in float64", async () => {
  // As a float32, x would be a tie, and go down to 2.
  const x = tensor("int32", [2.5 * 2 ** 24 + 1]);
  for (const [scale, attrs] of [
    [tensor("int32", 2 ** 24), {}],
    [f32(2 ** 24), { precision: 11 }],
  ]) {
    const y = await runOp("QuantizeLinear", { opset: 23, inputs: [x, scale], attrs });
    assertTensor(y, tensor("uint8", [3]));
  }
});

test("onnxruntime's operators need their scales, and check their attributes", async () => {
  const x = [u8(2, 2), ...grid];
  await refusesModel("com.microsoft.QLinearAdd", [...x, ...x], /input 6 is missing/);
  await refusesModel(
    "com.microsoft.QLinearConcat",
    [...grid, ...x, u8(2, 2)],
    /input 7 is missing/,
    { axis: 0 },
  );
  await refusesModel("com.microsoft.QLinearSoftmax", [...x, ...grid], /opset/);
  await refusesModel("com.microsoft.QLinearSigmoid", [...x, ...grid], /alpha/, { alpha: 0.5 });
  await refusesModel("com.microsoft.QGemm", [...x, ...x, null, scales()], /go together/);
  await refuses("com.microsoft.QGemm", [...x, ...x, filled("int32", [3])], /bias has shape \[3\]/);
  await refuses("com.microsoft.QGemm", [u8(2, 2, 2), ...grid, ...x], /perm/);
});
