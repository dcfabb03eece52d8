import { test } from "node:test";
import { assertTensor, f32, i64, runOp, tensor } from "../../support/index.js";
import { testRefusals } from "../../support/refusals.js";

const x = f32([1, 2, 3]);

testRefusals("TopK", [
  ["more than there is", { inputs: [x, i64([4])], outputs: 2 }, /k is 4/],
  ["a negative k", { inputs: [x, i64([-1])], outputs: 2 }, /k is -1/],
  [
    "a k that is small only in 32 bits",
    { inputs: [x, i64([2 ** 32 + 1])], outputs: 2 },
    /k is 4294967297/,
  ],
  ["a scalar", { inputs: [f32(1), i64([1])], outputs: 2 }, /axis/],
]);
testRefusals("Unique", [["an axis past the rank", { inputs: [x], attrs: { axis: 1 } }, /axis 1/]]);

test("Unique takes all NaNs as one value, and both zeros", async () => {
  const [y, , , counts] = await runOp("Unique", {
    inputs: [f32([NaN, 0, -1, NaN, -0])],
    outputs: 4,
  });
  assertTensor(y, f32([-1, 0, NaN]));
  assertTensor(counts, i64([1, 2, 2]));
});

test("NonZero of a scalar has no rows", async () => {
  assertTensor(await runOp("NonZero", { inputs: [f32(1)] }), i64([], [0, 1]));
});

test("Unique orders complex numbers by their real parts first", async () => {
  for (const type of ["complex64", "complex128"]) {
    const inputs = [tensor(type, [2, 0, 1, 5, 1, 3, 2, 0], [4])];
    const [y, , inverse] = await runOp("Unique", { inputs, outputs: 3 });
    assertTensor(y, tensor(type, [1, 3, 1, 5, 2, 0], [3]));
    assertTensor(inverse, i64([2, 1, 0, 2]));
  }
});

test("Unique takes empty slices as one, however many they are", async () => {
  const unique = (length, outputs) =>
    runOp("Unique", { inputs: [f32([], [0, length])], attrs: { axis: 1 }, outputs });
  assertTensor((await unique(2 ** 31 - 1, 1))[0], f32([], [0, 1]));
  const [, firsts, inverse, counts] = await unique(3, 4);
  assertTensor(firsts, i64([0]));
  assertTensor(inverse, i64([0, 0, 0]));
  assertTensor(counts, i64([3]));
});
