import { test } from "node:test";
import { assertTensor, f32, i64, rejectsWith, runOp } from "../../support/index.js";

const scores = f32([[1, 2]]);
const MOMENTUM = "ai.onnx.preview.training.Momentum";
const attrs = { alpha: 0.5, beta: 1, mode: "standard", norm_coefficient: 0 };

for (const type of ["NegativeLogLikelihoodLoss", "SoftmaxCrossEntropyLoss"]) {
  test(`${type} checks its labels and weights`, async () => {
    const refuses = (inputs, text) => rejectsWith(runOp(type, { inputs }), "INVALID_INPUT", text);
    await refuses([scores, i64([2])], /label 2/);
    await refuses([scores, i64([-1])], /label -1/);
    await refuses([scores, i64([0, 0])], /must have shape \[1\]/);
    await refuses([scores, i64([0]), f32([1])], /must have shape \[2\]/);
    await refuses([f32([1]), i64([0])], /axis 1/);
  });
}

test("an optimizer broadcasts its operands", async () => {
  const inputs = [f32(0.5), i64(0), f32([1, 2]), f32(2), f32([0, 4])];
  const [x, v] = await runOp(MOMENTUM, { inputs, attrs, outputs: 2 });
  assertTensor(x, f32([0, 0]));
  assertTensor(v, f32([2, 4]));
});

test("an optimizer needs all operands of each tensor", async () => {
  const inputs = [f32(0.5), i64(0), scores, scores, scores, scores];
  await rejectsWith(runOp(MOMENTUM, { inputs, attrs, outputs: 2 }), "INVALID_MODEL", /3 inputs/);
});
