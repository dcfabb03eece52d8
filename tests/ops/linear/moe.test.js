import { test } from "node:test";
import { ARITHMETIC } from "../../support/compare.js";
import { assertTensor, f32, filled, rejectsWith, runOp } from "../../support/index.js";

const zeros = (...dims) => filled("float32", dims, () => 0);
const bytes = (...dims) => filled("uint8", dims, () => 0);

/** Runs an operator on valid inputs, of which a test changes some. */
const varying = (operator, inputs) => (changes, attrs) =>
  runOp(operator, { opset: 1, inputs: Array.from(Object.assign([...inputs], changes)), attrs });

const badInput = (run, message) => rejectsWith(run, "INVALID_INPUT", message);
const badModel = (run, message) => rejectsWith(run, "INVALID_MODEL", message);
const unsupported = (run, message) => rejectsWith(run, "UNSUPPORTED", message);

// Three experts, with 8 elements outside and 4 inside.
const moe = varying("com.microsoft.MoE", [
  zeros(2, 8),
  zeros(2, 3),
  zeros(3, 4, 8),
  null,
  zeros(3, 8, 4),
]);
const qmoe = varying("com.microsoft.QMoE", [
  zeros(2, 8),
  zeros(2, 3),
  bytes(3, 4, 4),
  zeros(3, 4),
  null,
  bytes(3, 8, 2),
  zeros(3, 8),
]);

test("an expert that no token chooses has no effect, and of equal scores the first wins", async () => {
  const weights = f32([[[2]], [[3]], [[NaN]]]);
  const scores = f32([
    [1, 1, 1],
    [0, 5, -Infinity],
  ]);
  const inputs = { 0: f32([[1], [10]]), 1: scores, 2: weights, 4: weights };
  assertTensor(await moe(inputs, { normalize_routing_weights: 1 }), f32([[4], [90]]));
});

test("experts whose weights are held in 16 bits give the same products", async () => {
  const [outer, inner] = [512, 256];
  const diagonals = (rows, columns) =>
    filled("float32", [2, rows, columns], (i) => {
      const row = Math.floor(i / columns);
      return i % columns === (row % rows) % columns ? 1 + Math.floor(row / rows) : 0;
    });
  const x = filled("float32", [1, outer], (i) => i + 1);
  const inputs = { 0: x, 1: f32([[0, 1]]), 2: diagonals(inner, outer), 4: diagonals(outer, inner) };
  const expected = filled("float32", [1, outer], (i) => 4 * ((i % inner) + 1));
  assertTensor(await moe(inputs, { normalize_routing_weights: 1 }), expected, ARITHMETIC);
});

test("MoE checks its inputs against each other", async () => {
  assertTensor(await moe({}), zeros(2, 8));
  await badInput(moe({ 0: zeros(8) }), /input 0/);
  await badInput(moe({ 1: zeros(2, 4) }), /input 1 has shape/);
  await badInput(moe({ 2: zeros(3, 4, 7) }), /input 2 has shape/);
  await badInput(moe({ 2: zeros(3, 0, 8) }), /rows of 0 elements/);
  await badInput(moe({ 3: zeros(3, 8) }), /input 3 has shape/);
  await badInput(moe({ 4: zeros(2, 8, 4) }), /input 4 has shape/);
  await badInput(moe({ 4: bytes(3, 8, 4) }), /input 4 .*uint8/);
  await badInput(moe({}, { activation_type: "swiglu", swiglu_fusion: 1 }), /input 4 has shape/);
  await badInput(moe({}, { k: 4 }), /k is 4, but there are 3 experts/);
  await badModel(moe({}, { k: 0 }), /k may not be 0/);
  await badModel(moe({ 4: null }), /fc2_experts_weights is missing/);
  await badModel(moe({}, { activation_type: "tanh" }), /activation_type/);
});

test("QMoE checks its codes, scales and zero points", async () => {
  assertTensor(await qmoe({}), zeros(2, 8));
  await badInput(qmoe({}, { expert_weight_bits: 8 }), /input 2 has shape/);
  await badInput(qmoe({}, { block_size: 16 }), /input 3 has shape/);
  await badInput(qmoe({ 2: zeros(3, 4, 4) }), /input 2 .*float32/);
  await badInput(qmoe({ 2: bytes(3, 3, 4), 3: zeros(3, 3) }), /rows of 3 elements/);
  await badInput(qmoe({ 11: bytes(3, 4) }), /input 11 has shape/);
  await badInput(qmoe({ 14: zeros(1, 3) }), /input 14 has shape/);
  await badModel(qmoe({}, { block_size: 24 }), /block_size is 24/);
  await badModel(qmoe({ 6: null }), /fc2_scales is missing/);
});

test("the forms that are written for CUDA alone are refused by name", async () => {
  await unsupported(moe({ 6: zeros(3, 4, 8) }), /fc3_experts_weights/);
  await unsupported(moe({}, { k: 2, use_sparse_mixer: 1 }), /use_sparse_mixer/);
  await unsupported(moe({}, { activation_type: "swiglu" }), /swiglu_fusion=0/);
  await unsupported(qmoe({}, { quant_type: "fp4" }), /quant_type=fp4/);
  await unsupported(qmoe({}, { weights_prepacked: 1 }), /weights_prepacked/);
  await unsupported(qmoe({}, { expert_weight_bits: 3 }), /3 bits/);
});
