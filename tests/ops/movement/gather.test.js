import { test } from "node:test";
import { assertTensor, f32, filled, i64, rejectsWith, runOp, tensor } from "../../support/index.js";
import { testRefusals } from "../../support/refusals.js";

const x = filled("float32", [2, 3]);

for (const index of [2n, -3n, 2n ** 32n, -(2n ** 63n)]) {
  const indices = i64([[index]]);
  const refusal = (...updates) => [
    [
      `index ${index} of 2`,
      { inputs: [x, indices, ...updates] },
      new RegExp(`index ${index} is out of range`),
    ],
  ];
  for (const type of ["Gather", "GatherElements", "GatherND"]) testRefusals(type, refusal());
  testRefusals("ScatterElements", refusal(f32([[1]])));
  testRefusals("ScatterND", refusal(f32([[1, 2, 3]])));
}

testRefusals("Gather", [
  [
    "a wide index among many",
    { inputs: [x, i64([0, 1, -1, -2, 0, 2 ** 32, 1, 0])] },
    /index 4294967296/,
  ],
  ["an int32 index among many", { inputs: [x, tensor("int32", [0, 1, -3, -2, 0])] }, /index -3/],
  ["an axis past the rank", { inputs: [x, i64([0])], attrs: { axis: -3 } }, /axis -3/],
  ["any index of an empty axis", { inputs: [f32([]), i64([0])] }, /length 0/],
]);
testRefusals("GatherElements", [
  ["indices wider than the data", { inputs: [x, i64([[0, 0, 0, 0]])] }, /do not fit/],
]);
testRefusals("GatherND", [
  ["tuples longer than the rank", { inputs: [x, i64([0, 0, 0])] }, /do not fit/],
  ["another batch", { inputs: [x, i64([[0]])], attrs: { batch_dims: 1 } }, /do not fit/],
]);
testRefusals("ScatterND", [
  ["updates of another shape", { inputs: [x, i64([[0]]), f32([[1]])] }, /\[1,3\]/],
  [
    "an unknown reduction",
    { inputs: [x, i64([0, 0]), f32(1)], attrs: { reduction: "mean" } },
    /mean/,
    "INVALID_MODEL",
  ],
]);
testRefusals("TensorScatter", [
  [
    "a write past the cache",
    { opset: 24, inputs: [x, x, i64([0, 1])], attrs: { axis: 1 } },
    /write index 1/,
  ],
  ["the axis of the batch", { opset: 24, inputs: [x, x] }, /batch/],
]);
testRefusals("ReverseSequence", [
  ["a length past the axis", { inputs: [x, i64([1, 3, 1])] }, /length is 3/],
]);

test("the scatters take max and min at opset 16, as onnxruntime does", async () => {
  const scatter = (type, indices, reduction) =>
    runOp(type, { opset: 16, inputs: [f32([1, 4]), indices, f32([2, 3])], attrs: { reduction } });
  assertTensor(await scatter("ScatterElements", i64([0, 1]), "max"), f32([2, 4]));
  assertTensor(await scatter("ScatterND", i64([[0], [1]]), "min"), f32([1, 3]));
});

test("an empty tuple of indices names the whole tensor", async () => {
  const [data, tuples] = [f32([1, 2]), i64([], [2, 0])];
  const inputs = [data, tuples, f32([10, 20, 100, 200], [2, 2])];
  assertTensor(await runOp("ScatterND", { inputs, attrs: { reduction: "add" } }), f32([111, 222]));
  assertTensor(await runOp("GatherND", { inputs: [data, tuples] }), f32([1, 2, 1, 2], [2, 2]));
});

test("complex numbers are scattered by sum and product, but have no largest", async () => {
  for (const type of ["complex64", "complex128"]) {
    const inputs = [tensor(type, [1, 2, 3, 4], [2]), i64([1]), tensor(type, [5, 6], [1])];
    const scatter = (reduction) => runOp("ScatterElements", { inputs, attrs: { reduction } });
    assertTensor(await scatter("add"), tensor(type, [1, 2, 8, 10], [2]));
    assertTensor(await scatter("mul"), tensor(type, [1, 2, -9, 38], [2]));
    await rejectsWith(scatter("max"), "UNSUPPORTED", /complex/);
  }
});
