import assert from "node:assert/strict";
import { test } from "node:test";
import { filled, i64 } from "../../support/index.js";
import {
  assertBecomes,
  assertLacks,
  evaluate,
  fed,
  input,
  op,
  operatorsOf,
} from "../expressions.js";

const { Add, Div, Expand, Gather, IsNaN, MatMul, Mul, Reshape, Softmax, Tanh, Transpose } = op;
const { Unsqueeze, Where } = op;

const transposed = (value, ...perm) => Transpose(value, { perm });
const q = transposed(input("2", "5", 4, 8), 0, 2, 1, 3);
const k = transposed(input("2", "7", 4, 8), 0, 2, 3, 1);
const v = transposed(input("2", "7", 4, 6), 0, 2, 1, 3);
const scores = MatMul(q, k);
const mask = input("2", 1, 1, "7");
const causal = fed(filled("bool", [5, 7], (i) => i % 7 < Math.floor(i / 7)));
const attend = (probabilities) => transposed(MatMul(probabilities, v), 0, 2, 1, 3);

test("attention takes in its scale, mask and Transposes", async () => {
  await assertBecomes(attend(Softmax(Add(Div(scores, 3), mask))), "Attention");
  await assertBecomes(attend(Softmax(Add(mask, MatMul(Mul(q, 0.6), Mul(k, 0.6))))), "Attention");
});

test("a row that is wholly masked comes out as it does of Softmax", async () => {
  await assertBecomes(attend(Softmax(Add(Where(causal, scores, -1e4), mask))), "Attention", {
    tolerance: { rtol: 0, atol: 1e-2 },
  });
  await assertBecomes(attend(Softmax(Where(causal, -Infinity, scores))), "Not Attention");
  const p = Softmax(Where(causal, scores, -Infinity));
  await assertBecomes(attend(p), "Attention");
  await assertBecomes(attend(Where(IsNaN(p), 0, p)), "Attention");
  await assertLacks(attend(Where(IsNaN(p), 1, p)), "Attention");
});

test("scores may be capped", async () => {
  await assertBecomes(attend(Softmax(Mul(Tanh(Div(scores, 7)), 5))), "Attention");
});

test("another axis, or a scale after the mask, makes no attention", async () => {
  await assertLacks(attend(Softmax(scores, { axis: 2 })), "Attention");
  await assertLacks(attend(Softmax(scores)), "Attention", { opset: 11 });
  await assertLacks(attend(Softmax(Mul(Add(scores, mask), 2))), "Attention");
});

test("queries, keys and values may come out of one tensor", async () => {
  const all = transposed(input(2, 5, 3, 4, 8), 2, 0, 3, 1, 4);
  const [query, key, value] = [0, 1, 2].map((index) => Gather(all, i64(index)));
  const p = Softmax(MatMul(Mul(query, 0.3), transposed(key, 0, 1, 3, 2)));
  await assertBecomes(MatMul(p, value), "Gather Gather Gather Attention");
});

test("heads that several queries share are not repeated", async () => {
  const repeated = (axis) =>
    Reshape(Expand(Unsqueeze(input(2, 2, 7, 8), [axis]), [2, 2, 2, 7, 8]), [2, 4, 7, 8]);
  const grouped = (axis) =>
    MatMul(Softmax(MatMul(q, transposed(repeated(axis), 0, 1, 3, 2))), repeated(axis));
  await assertBecomes(grouped(2), "Attention");
  await evaluate(grouped(1));
});

const { Concat, Shape, Slice, Tile } = op;
const sizeOf = (x, axis) => Gather(Shape(x), [axis]);
const list = (...sizes) => Concat(...sizes, { axis: 0 });

/** How the exporters write the repeats of a cache that has grown by one token. */
const REPEATS = {
  "TorchScript's expand": (cache) => {
    const [batch, length] = [sizeOf(cache, 0), sizeOf(cache, 2)];
    const expanded = Expand(Unsqueeze(cache, [2]), list(batch, [2], [2], length, [8]));
    return Reshape(expanded, list(batch, [4], length, [8]));
  },
  "dynamo's expand, whose sizes come from the inputs": (cache, past, batch = sizeOf(mask, 0)) => {
    const length = Add(sizeOf(past, 2), [1]);
    const expanded = Expand(Unsqueeze(cache, [2]), list(batch, [2], [2], length, [8]));
    return Reshape(expanded, list(batch, [4], length, [8]), { allowzero: 1 });
  },
  repeat_interleave: (cache) => {
    const tiled = Tile(Unsqueeze(cache, [2]), [1, 1, 2, 1, 1]);
    return Reshape(tiled, list(sizeOf(tiled, 0), [-1], Slice(Shape(tiled), [3], [5])));
  },
};

for (const [name, repeat] of Object.entries(REPEATS)) {
  test(`no head is copied for ${name}`, async () => {
    const [keys, values] = [0, 1].map(() => {
      const past = input("2", 2, "6", 8);
      return repeat(Concat(past, input("2", 2, 1, 8), { axis: 2 }), past);
    });
    const length = name.startsWith("dynamo") ? [7] : sizeOf(keys, 2);
    const visible = Slice(input("2", 1, 1, "9"), [0], length, [3]);
    const y = MatMul(Softmax(Add(MatMul(q, transposed(keys, 0, 1, 3, 2)), visible)), values);
    await evaluate(y);
    const operators = await operatorsOf(y);
    assert.ok(operators.includes("Attention") && !operators.includes("Reshape"), `${operators}`);
  });
}

test("an Expand of the heads may also broadcast the batch", async () => {
  const repeat = Object.values(REPEATS)[1];
  const past = input("1", 2, "6", 8);
  const heads = repeat(Concat(past, input("1", 2, 1, 8), { axis: 2 }), past);
  const scores = MatMul(input("1", "1", 5, 8), transposed(heads, 0, 1, 3, 2));
  assert.deepEqual((await evaluate(MatMul(Softmax(scores), heads)))[0].dims, [2, 4, 5, 8]);
});

test("a Softmax along the queries is no attention, even where its rank is unknown", async () => {
  const shapeless = op.Squeeze(input("1", "3", "3"));
  const square = Add(MatMul(input(3, 4), input(4, 3)), shapeless);
  await assertLacks(MatMul(Softmax(square, { axis: -2 }), input(3, 2)), "Attention");
});
