import { test } from "node:test";
import { assertTensor, f32, i64, runOp } from "../support/index.js";
import { testRefusals } from "../support/refusals.js";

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
