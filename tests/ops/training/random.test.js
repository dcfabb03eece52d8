// The standard prescribes no random stream, so draws are held against their laws. Those nodes have
// a seed, and each bound is one that a true sample passes 9,999 times in 10,000.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertTensor,
  f32,
  filled,
  model,
  node,
  rejectsWith,
  runOnce,
  runOp,
  tensor,
  valuesOf,
} from "../../support/index.js";
import { library } from "../../support/library.js";

const COUNT = 20_000;
const constant = (value) => filled("float32", [COUNT], () => value);

function assertShare(values, holds, probability) {
  const share = values.filter(holds).length / values.length;
  const deviation = Math.sqrt((probability * (1 - probability)) / values.length);
  assert.ok(Math.abs(share - probability) <= 3.9 * deviation, `${share} is not ${probability}`);
}

async function draw(type, inputs, attrs) {
  return valuesOf(await runOp(type, { inputs, attrs: { seed: 7, ...attrs } }));
}

test("uniform draws fill their range evenly and independently", async () => {
  const range = { low: -2, high: 6 };
  for (const values of [
    await draw("RandomUniform", [], { ...range, shape: [COUNT] }),
    await draw("RandomUniformLike", [constant(0)], { ...range, dtype: 11, seed: 8 }),
  ]) {
    assert.ok(values.every((value) => value >= -2 && value < 6));
    for (let i = 1; i < 8; i++) assertShare(values, (value) => value < i - 2, i / 8);
    assertShare(values.slice(1), (value, i) => (value - 2) * (values[i] - 2) > 0, 0.5);
  }
});

test("rounding to float16 never reaches the upper bound", async () => {
  const values = await draw("RandomUniform", [], { shape: [COUNT], dtype: 10 });
  assert.ok(values.every((value) => value < 1));
});

test("normal draws have the normal quantiles", async () => {
  const law = { mean: 3, scale: 2 };
  const quantiles = { "-2": 0.02275, "-1": 0.15866, 0: 0.5, 0.5: 0.69146, 1: 0.84134, 3: 0.99865 };
  for (const values of [
    await draw("RandomNormal", [], { ...law, shape: [COUNT] }),
    await draw("RandomNormalLike", [constant(0)], { ...law, seed: 8 }),
  ]) {
    for (const [z, share] of Object.entries(quantiles)) {
      assertShare(values, (value) => value < 3 + 2 * z, share);
    }
  }
});

test("Bernoulli gives 1 with each element's probability", async () => {
  const probabilities = [0, 0.1, 0.75, 1];
  const values = await draw("Bernoulli", [filled("float32", [COUNT], (i) => probabilities[i % 4])]);
  assert.ok(values.every((value) => value === 0 || value === 1));
  for (const [place, probability] of probabilities.entries()) {
    assertShare(
      values.filter((_, i) => i % 4 === place),
      Boolean,
      probability,
    );
  }
});

test("Multinomial draws classes by the softmax of each row", async () => {
  const rows = [
    [0.2, 0, 0.8],
    [0.5, 0.5, 0],
  ];
  const logits = f32(rows.map((row) => row.map((share) => Math.log(share) + 100)));
  const values = await draw("Multinomial", [logits], { sample_size: COUNT });
  for (const [i, row] of rows.entries()) {
    const classes = values.slice(i * COUNT, (i + 1) * COUNT).map(Number);
    for (const [index, share] of row.entries()) assertShare(classes, (c) => c === index, share);
  }
});

test("Dropout in training drops its ratio and scales the rest", async () => {
  const inputs = [constant(3), f32(0.25), tensor("bool", 1)];
  const [y, mask] = await runOp("Dropout", { inputs, attrs: { seed: 7 }, outputs: 2 });
  assertShare(valuesOf(mask), Boolean, 0.75);
  assertTensor(
    y,
    filled("float32", [COUNT], (i) => 4 * mask.data[i]),
  );
});

test("Dropout outside training keeps everything, at every opset", async () => {
  const x = f32([1, -2]);
  for (const opset of [6, 7, 10, 12, 22]) {
    const attrs = opset < 7 ? { is_test: 1 } : {};
    const [y, mask] = await runOp("Dropout", { opset, inputs: [x], attrs, outputs: 2 });
    assertTensor(y, x);
    assertTensor(mask, tensor(opset < 10 ? "float32" : "bool", [1, 1]));
  }
});

test("a seed fixes a session's stream, which goes on from run to run", async () => {
  const nodes = [node("RandomUniform", [], "y", { shape: [4], seed: 1 })];
  const bytes = model({ nodes, outputs: ["y"] });
  const session = await library.InferenceSession.create(bytes);
  const [first, second] = [await session.run({}), await session.run({})];
  await session.release();
  assert.notDeepEqual(first.y.data, second.y.data);
  assert.deepEqual((await runOnce(bytes)).y.data, first.y.data);
});

test("nodes without a seed differ from each other and between sessions", async () => {
  const nodes = ["a", "b"].map((name) => node("RandomNormal", [], name, { shape: [4] }));
  const bytes = model({ nodes, outputs: ["a", "b"] });
  const { a, b } = await runOnce(bytes);
  assert.notDeepEqual(a.data, b.data);
  assert.notDeepEqual(a.data, (await runOnce(bytes)).a.data);
});

test("sessions without a seed differ while the clocks stand still", async (t) => {
  t.mock.method(performance, "now", () => 1);
  t.mock.method(Date, "now", () => 1);
  const bytes = model({ nodes: [node("RandomNormal", [], "y", { shape: [4] })], outputs: ["y"] });
  const draws = new Set();
  for (let i = 0; i < 20; i++) draws.add(String((await runOnce(bytes)).y.data));
  assert.equal(draws.size, 20);
});

test("the random operators check their arguments", async () => {
  const inputs = [f32([1]), f32(1), tensor("bool", 1)];
  await rejectsWith(runOp("Dropout", { inputs }), "INVALID_INPUT", /ratio 1/);
  await rejectsWith(runOp("RandomNormal", {}), "INVALID_MODEL", /"shape" is missing/);
  await rejectsWith(draw("Multinomial", [f32([], [1, 0])]), "INVALID_INPUT", /no classes/);
});
