// Elementwise operators, casts and fills, at the edges of their types and of a workgroup.
import assert from "node:assert/strict";
import { test } from "node:test";
import { mismatch } from "../../support/compare.js";
import { EXACT, f32, filled, i64, rejectsWith, runOp, tensor } from "../../support/index.js";
import { model, node } from "../../support/model.js";
import { seeded } from "../../support/random.js";
import { runOnce } from "../../support/run.js";
import { assertAsOnCpu, assertModelAsOnCpu } from "../agreement.js";

const random = seeded(1);
const onGpu = { executionProviders: ["webgpu"] };

const exactly = (type, inputs, attrs) =>
  assertAsOnCpu(type, { inputs, attrs, fed: inputs.length, tolerance: EXACT });

/** A column and a row, which broadcast to every pair of the values. */
const pairsOf = (type, values, seconds = values) => [
  tensor(type, values, [values.length, 1]),
  tensor(type, seconds),
];

const SPECIAL = [0, -0, 1, -1, 2, -2, 3, 0.5, -0.5, 10, Infinity, -Infinity, Number.NaN];
const LONGS = [
  0n,
  1n,
  -1n,
  2n,
  -7n,
  31n,
  32n,
  33n,
  63n,
  64n,
  2n ** 31n,
  2n ** 32n - 1n,
  2n ** 32n,
].concat(-(2n ** 32n), 2n ** 53n + 1n, 0x123456789abcdefn, 2n ** 63n - 1n, -(2n ** 63n));

test("operands broadcast at sizes around a vector and a workgroup", async () => {
  for (const length of [3, 4, 127, 128, 129, 508, 512, 516]) {
    for (const dims of [[length], [3, 1], []]) {
      await exactly("Sub", [random.floats([3, length]), random.floats(dims)]);
    }
    await exactly("Less", [random.floats([length]), random.floats([length])]);
  }
});

test("functions keep their digits from the smallest arguments to the largest", async () => {
  const sized = (i) => random.float(-1, 1) * [1, 90, 2 ** random.int(-100, 127)][i % 3];
  const x = f32([...SPECIAL, 88.7, 89, ...Array.from({ length: 3000 }, (_, i) => sized(i))]);
  const wide = tensor("float64", x.data);
  const types = "Exp Log Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh Erf Elu";
  for (const type of [...types.split(" "), "Sigmoid", "Softplus", "Mish"]) {
    const bytes = model({ nodes: [node(type, ["x"], ["y"])], inputs: { x }, outputs: ["y"] });
    await assertModelAsOnCpu(bytes, { x: filled("float32", x.dims, () => 0.5) }, { note: type });
    const { y } = await runOnce(bytes, { x }, onGpu);
    const expected = f32((await runOp(type, { inputs: [wide] })).data);
    // A GPU may take a subnormal number for zero, and Mish multiplies one by up to 104.
    const atol = 2 ** -126 * (type === "Mish" ? 104 : 1);
    assert.equal(mismatch(y, expected, { rtol: 1e-6, atol }), undefined, type);
  }
});

test("quotients, roots and remainders of floats are those of the CPU, bit for bit", async () => {
  const values = [...SPECIAL, ...Array.from({ length: 100 }, () => random.float(-1e3, 1e3))];
  await exactly("Div", pairsOf("float32", values));
  await exactly("Mod", pairsOf("float32", [...values, 1e30]), { fmod: 1 });
  await exactly("Sqrt", [f32(values)]);
});

test("powers follow C for signs, zeros and infinities, and small whole ones are exact", async () => {
  const inputs = pairsOf("float32", [...SPECIAL, 1.7, -33]);
  await assertAsOnCpu("Pow", { inputs, fed: 2, tolerance: { rtol: 1e-5, atol: 2 ** -126 } });
  await exactly("Pow", pairsOf("float32", [2, -3, 7, 10], [0, 1, 2, 3, 5, 7]));
});

test("integers of 64 bits are exact", async () => {
  const divisors = LONGS.filter((value) => value !== 0n);
  for (const type of ["Add", "Sub", "Mul", "Less", "Max", "Pow"]) {
    await exactly(type, pairsOf("int64", LONGS));
  }
  for (const type of ["int64", "uint64"]) {
    await exactly("Div", pairsOf(type, LONGS, divisors));
    await exactly("Mod", pairsOf(type, LONGS, divisors));
    await exactly("BitShift", pairsOf(type, LONGS), { direction: "RIGHT" });
  }
});

test("a shader reports an integer that is divided by zero", async () => {
  const inputs = { a: i64([6, 1]), b: i64([3, 0]) };
  const bytes = model({ nodes: [node("Div", ["a", "b"], ["y"])], inputs, outputs: ["y"] });
  await assertModelAsOnCpu(bytes, { ...inputs, b: i64([3, 1]) });
  await rejectsWith(runOnce(bytes, inputs, onGpu), "INVALID_INPUT", /divided by zero/);
});

test("casts round once, and saturate as on the CPU", async () => {
  const [FLOAT, INT64, UINT64, BFLOAT16] = [1, 7, 13, 16];
  const ties = [2n ** 40n + 2n ** 16n, 2n ** 40n + 2n ** 16n + 1n, 2n ** 40n + 2n ** 32n + 1n];
  for (const to of [FLOAT, BFLOAT16]) await exactly("Cast", [i64([...LONGS, ...ties])], { to });
  const reals = f32([...SPECIAL, 2.9, -2.9, 2 ** 32, 1e18, 2 ** 63, -(2 ** 63), 2 ** 64, 1e30]);
  for (const to of [INT64, UINT64]) await exactly("Cast", [reals], { to });
});

test("a sum may have more inputs than a shader binds", async () => {
  for (const count of [7, 8, 9, 20]) {
    const inputs = Array.from({ length: count }, (_, i) => random.floats(i % 2 ? [5] : [2, 1]));
    await exactly("Sum", inputs);
  }
});

test("fills know each element's place", async () => {
  for (const length of [4, 129]) {
    await exactly("Trilu", [random.floats([2, 3, length]), i64(-1)], { upper: 0 });
    await exactly("EyeLike", [random.floats([5, length])], { k: 1 });
    const indices = random.ints("int64", [2, length], -6, 6);
    await exactly("OneHot", [indices, i64(5), f32([-1, 3])], { axis: 1 });
  }
  await exactly("Range", [f32(-100), f32(100), f32(0.1)]);
  await exactly("Range", [i64(2n ** 32n + 5000n), i64(0), i64(-(2n ** 20n))]);
});

test("GatedRMSNorm takes runs shorter and longer than a workgroup", async () => {
  for (const length of [1, 63, 64, 65, 200]) {
    const dims = [3, 2 * length];
    const inputs = [random.floats(dims), random.floats([length]), random.floats(dims, -5, 5)];
    await assertAsOnCpu("com.microsoft.GatedRMSNorm", { inputs, fed: 3 });
  }
});
