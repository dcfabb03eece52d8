// A float32 sum that is taken term by term loses digits from some ten thousand terms on.
import { test } from "node:test";
import { assertTensor, filled, i64, runOp, seeded } from "../../support/index.js";

const tolerance = { rtol: 1e-5, atol: 0 };
const LENGTH = 300_000;
const random = seeded(1);
const tenths = (...dims) => filled("float32", dims, () => 0.1);

function sums(name, type, inputs, dims, value, attrs) {
  test(`${name} keeps five digits`, async () => {
    const expected = filled("float32", dims, () => value);
    assertTensor(await runOp(type, { inputs, attrs, tolerance }), expected, tolerance);
  });
}

test("the dot product of ten million floats keeps five digits", async () => {
  const x = random.floats([10_000_000], 0, 1);
  const exact = x.data.reduce((sum, value) => sum + value * value, 0);
  const y = await runOp("MatMul", { inputs: [x, x], tolerance });
  assertTensor(
    y,
    filled("float32", [], () => exact),
    tolerance,
  );
});

for (const [rows, columns] of [
  [1, 8],
  [1, 35],
  [7, 2],
  [7, 11],
]) {
  const [a, b] = [tenths(rows, LENGTH), tenths(LENGTH, columns)];
  sums(`a product of ${rows} by ${columns}`, "MatMul", [a, b], [rows, columns], LENGTH / 100);
}
const row = tenths(1, LENGTH);
sums("a transposed product", "Gemm", [row, tenths(9, LENGTH)], [1, 9], LENGTH / 100, { transB: 1 });
sums(
  "a product with weights that fit 16 bits",
  "MatMul",
  [row, filled("float32", [LENGTH, 32], () => 0.5)],
  [1, 32],
  LENGTH / 20,
);
sums("Einsum", "Einsum", [row, row], [], LENGTH / 100, { equation: "ij,ij->" });
sums("ReduceSum", "ReduceSum", [tenths(LENGTH, 3), i64([0])], [1, 3], LENGTH / 10);

const line = tenths(1, 4, LENGTH);
sums("a convolution", "Conv", [line, tenths(2, 4, LENGTH)], [1, 2, 1], LENGTH / 25);
sums("a depthwise one", "Conv", [line, tenths(4, 1, LENGTH)], [1, 4, 1], LENGTH / 100, {
  group: 4,
});
sums("a global average", "GlobalAveragePool", [line], [1, 4, 1], 0.1);
