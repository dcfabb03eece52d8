import assert from "node:assert/strict";
import { test } from "node:test";
import { filled, i64, rejectsWith, seeded } from "../../support/index.js";
import {
  assertBecomes,
  assertLacks,
  evaluate,
  fed,
  input,
  op,
  operatorsOf,
  weights,
} from "../expressions.js";

const { Add, DequantizeLinear, Gather, MatMul, Transpose } = op;
const random = seeded(9);
const [DEPTH, COLUMNS] = [301, 219];
const RANGES = { int4: [-8, 7], uint4: [0, 15], int8: [-128, 127], uint8: [0, 255] };
const codes = (type, dims) => random.ints(type, dims, ...RANGES[type]);
const scales = (dims, type = "float32") => filled(type, dims, () => 2 ** -random.int(5, 7));
/** Signs, which lose nothing when MatMulNBits rounds them to 16 bits. */
const rows = (type = "float32") => fed(filled(type, [2, 3, DEPTH], () => random.int(-1, 1)));

function dequantized(type, dims, grid, attrs, hasZeros) {
  const zeros = hasZeros ? codes(type, grid) : null;
  return DequantizeLinear(codes(type, dims), scales(grid), zeros, attrs);
}

async function assertCoded(product, operators = "MatMulNBits") {
  await evaluate(product);
  assert.equal((await operatorsOf(product)).join(" "), operators);
}

for (const type of Object.keys(RANGES)) {
  test(`${type} weights behind DequantizeLinear stay codes`, async () => {
    const blocks = Math.ceil(DEPTH / 64);
    for (const hasZeros of [false, true]) {
      for (const [grid, attrs] of [
        [[blocks, COLUMNS], { axis: 0, block_size: 64 }],
        [[COLUMNS], { axis: -1 }],
        [[], {}],
      ]) {
        await assertCoded(
          MatMul(rows(), dequantized(type, [DEPTH, COLUMNS], grid, attrs, hasZeros)),
        );
      }
      for (const [grid, attrs] of [
        [[COLUMNS, blocks], { block_size: 64 }],
        [[COLUMNS], { axis: 0 }],
      ]) {
        const turned = dequantized(type, [COLUMNS, DEPTH], grid, attrs, hasZeros);
        await assertCoded(MatMul(rows(), Transpose(turned)));
      }
    }
  });
}

test("those of a float16 model do too", async () => {
  const w = DequantizeLinear(codes("int4", [DEPTH, COLUMNS]), scales([COLUMNS], "float16"));
  await assertCoded(MatMul(rows("float16"), w), "Cast MatMulNBits Cast");
});

test("grids that MatMulNBits does not have are left to be folded", async () => {
  for (const [grid, attrs] of [
    [[DEPTH], { axis: 0 }],
    [[DEPTH, Math.ceil(COLUMNS / 32)], { axis: 1, block_size: 32 }],
    [[Math.ceil(DEPTH / 24), COLUMNS], { axis: 0, block_size: 24 }],
    [[Math.ceil(DEPTH / 8), COLUMNS], { axis: 0, block_size: 8 }],
  ]) {
    const w = dequantized("int4", [DEPTH, COLUMNS], grid, attrs, true);
    await assertLacks(MatMul(rows(), w), "MatMulNBits");
  }
});

test("scales that do not fit their weights are still an error", async () => {
  const w = dequantized("int4", [DEPTH, COLUMNS], [3, COLUMNS], { axis: 0, block_size: 64 });
  await rejectsWith(operatorsOf(MatMul(rows(), w)), "INVALID_INPUT", /the scale has shape/);
});

test("a product reads a tied table as it lies, and still takes its bias", async () => {
  const table = weights(70, 8);
  const x = Add(Gather(table, fed(i64([3, 69]))), input(2, 8));
  await assertBecomes(Add(MatMul(x, Transpose(table)), weights(70)), "Gather Add MatMul");
});
