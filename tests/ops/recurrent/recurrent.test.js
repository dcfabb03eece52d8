import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertTensor,
  f32,
  filled,
  model,
  node,
  rejectsWith,
  runModel,
  runOp,
  tensor,
} from "../../support/index.js";
import { bytesHeldBy } from "../../support/memory.js";

const zeros = (...dims) => filled("float32", dims, () => 0);
const lengths = (...values) => tensor("int32", values);
const GATES = { RNN: 1, GRU: 3, LSTM: 4 };

for (const [operator, gates] of Object.entries(GATES)) {
  // Five steps of two sequences of width 3, and a state of 4.
  const valid = () => [zeros(5, 2, 3), zeros(1, 4 * gates, 3), zeros(1, 4 * gates, 4)];
  const run = (changes, attrs = {}) =>
    runOp(operator, { opset: 14, inputs: Array.from(Object.assign(valid(), changes)), attrs });

  test(`${operator} names the input whose shape is wrong`, async () => {
    const wrong = [zeros(5, 6), zeros(1, 4 * gates, 2), zeros(2, 4 * gates, 4), zeros(1, 4)];
    wrong.push(lengths(5), zeros(1, 3, 4));
    for (const [index, value] of wrong.entries()) {
      await rejectsWith(run({ [index]: value }), "INVALID_INPUT", RegExp(`input ${index} has`));
    }
    await rejectsWith(run({}, { hidden_size: 5 }), "INVALID_INPUT", /hidden_size is 5/);
  });

  test(`${operator} refuses a length outside the sequence`, async () => {
    await rejectsWith(run({ 4: lengths(5, 6) }), "INVALID_INPUT", /sequence_lens has 6/);
    await rejectsWith(run({ 4: lengths(-1, 5) }), "INVALID_INPUT", /sequence_lens has -1/);
  });

  test(`${operator} refuses attributes that mean nothing`, async () => {
    await rejectsWith(run({}, { direction: "up" }), "INVALID_MODEL", /direction/);
    await rejectsWith(run({}, { clip: -1 }), "INVALID_MODEL", /clip/);
    await rejectsWith(run({}, { activations: Array(5).fill("Tanh") }), "INVALID_MODEL", /are 5/);
    const activations = Array(Math.max(gates - 1, 1)).fill("Cube");
    await rejectsWith(run({}, { activations }), "INVALID_MODEL", /"Cube"/);
  });
}

test("a reversed sequence starts at its own last step, and its padding gives zeros", async () => {
  const one = f32([[[1]]]);
  const [y, last] = await runOp("RNN", {
    inputs: [f32([1, 2, 4], [3, 1, 1]), one, one, null, lengths(2)],
    attrs: { direction: "reverse", activations: ["Relu"] },
    outputs: 2,
  });
  assertTensor(y, f32([3, 2, 0], [3, 1, 1, 1]));
  assertTensor(last, f32([[[3]]]));
});

test("DynamicQuantizeLSTM checks its weights, scales and zero points", async () => {
  const bytes = (...dims) => filled("int8", dims, () => 0);
  const valid = [zeros(5, 2, 3), bytes(1, 3, 8), bytes(1, 2, 8), ...Array(5).fill(null)];
  valid.push(zeros(1), bytes(1), zeros(1, 8), bytes(1, 8));
  const run = (changes) =>
    runOp("com.microsoft.DynamicQuantizeLSTM", { inputs: Object.assign([...valid], changes) });
  assertTensor(await run({}), zeros(5, 1, 2, 2));
  assertTensor(await run({ 0: zeros(5, 2, 0), 1: bytes(1, 0, 8) }), zeros(5, 1, 2, 2));
  await rejectsWith(run({ 1: bytes(1, 8, 3) }), "INVALID_INPUT", /input 1 has shape/);
  await rejectsWith(run({ 8: zeros(2) }), "INVALID_INPUT", /input 8 has shape/);
  await rejectsWith(run({ 11: bytes(1, 4) }), "INVALID_INPUT", /input 11 has shape/);
  await rejectsWith(run({ 9: tensor("uint8", [0]) }), "INVALID_INPUT", /input 9 may not/);
  await rejectsWith(run({ 10: null }), "INVALID_INPUT", /input 10 is missing/);
});

test("nodes that share their weights hold them once", async () => {
  const weights = zeros(1, 1024, 256);
  const outputs = Array.from({ length: 20 }, (_, index) => `h${index + 1}`);
  const bytes = model({
    inputs: { h0: "float32[1,1,256]" },
    initializers: { weights },
    nodes: outputs.map((name, index) => node("LSTM", `h${index}, weights, weights`, ["", name])),
    outputs,
  });
  assert.ok((await bytesHeldBy(bytes)) < 3 * weights.data.byteLength);
});

/** A chain of DynamicQuantizeLSTM nodes on one weight, each with its own zero point. */
function quantizedChain(weights, zeroPoints) {
  const initializers = { weights, scale: f32([0.01]) };
  const nodes = zeroPoints.map((zero, index) => {
    initializers[`z${index}`] = tensor("int8", [zero]);
    const grid = ["scale", `z${index}`];
    const inputs = [`h${index}`, "weights", "weights", ...Array(5).fill(""), ...grid, ...grid];
    return node("com.microsoft.DynamicQuantizeLSTM", inputs, ["", `h${index + 1}`]);
  });
  const inputs = { h0: `float32[1,1,${weights.dims[1]}]` };
  return model({ inputs, initializers, nodes, outputs: [`h${nodes.length}`] });
}

test("quantized nodes that share their weights hold them once", async () => {
  const weights = filled("int8", [1, 256, 1024], () => 1);
  const held = await bytesHeldBy(quantizedChain(weights, Array(20).fill(0)));
  assert.ok(held < 4 * weights.data.byteLength);
});

test("quantized nodes that share their weights keep their own zero points", async () => {
  const weights = filled("int8", [1, 2, 8], () => 100);
  // The second zero point makes every weight 0, and with it the state.
  const { h2 } = await runModel(quantizedChain(weights, [0, 100]), { h0: f32([[[1, 2]]]) });
  assertTensor(h2, zeros(1, 1, 2));
});
