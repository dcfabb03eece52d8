// Products and convolutions, at sizes under, at and over each tile.
import assert from "node:assert/strict";
import { test } from "node:test";
import { model, node, seeded } from "../../support/index.js";
import { assertAsOnCpu, assertModelAsOnCpu } from "../agreement.js";

const random = seeded(14);
const around = (size) => [size - 1, size, size + 1];

async function assertProduct(rows, depth, columns, method, batch = []) {
  const inputs = [
    random.floats([...batch, rows, depth]),
    random.floats([...batch, depth, columns]),
  ];
  const [{ kernel }] = await assertAsOnCpu("MatMul", { inputs });
  assert.equal(kernel, method);
}

// Rows, depth and columns of each tile, and a batch that is enough for it to be picked.
for (const [rows, depth, columns, batch] of [
  [32, 32, 32, []],
  [64, 16, 16, []],
  [64, 16, 64, [4, 3]],
  [128, 8, 32, [12]],
]) {
  test(`a product in tiles of ${rows} x ${columns}`, async () => {
    const scale = batch.length > 0 ? 3 : 1;
    for (const step of [-4, -1, 0, 1, 4]) {
      await assertProduct(
        scale * rows + step,
        depth + step,
        scale * columns + step,
        "matmul",
        batch,
      );
    }
  });
}

test("a product of a few rows", async () => {
  for (const [index, depth] of [...around(32), ...around(1024), 9000].entries()) {
    await assertProduct(1 + (index % 3), depth, 31 + (index % 3), "matmul_row");
  }
});

test("a sum of many terms keeps its digits", async () => {
  const inputs = [random.floats([5, 100_000], 0.5, 1), random.floats([100_000, 4], 0.5, 1)];
  await assertAsOnCpu("MatMul", { inputs, tolerance: { rtol: 1e-5, atol: 0 } });
});

test("transposed factors, and a bias of any shape", async () => {
  for (const [rows, bias] of [
    [2, [36]],
    [33, [33, 1]],
    [36, [36, 36]],
  ]) {
    const inputs = [random.floats([40, rows]), random.floats([36, 40]), random.floats(bias)];
    await assertAsOnCpu("Gemm", { inputs, attrs: { transA: 1, transB: 1, alpha: 0.5, beta: 2 } });
  }
});

for (const type of ["Conv", "ConvTranspose"]) {
  for (const [group, inputs, outputs] of [
    [1, 3, 9],
    [1, 8, 36],
    [2, 8, 8],
    [8, 8, 8],
    [5, 5, 10],
  ]) {
    test(`${type} from ${inputs} to ${outputs} channels in ${group} groups`, async () => {
      const channels = type === "Conv" ? [outputs, inputs / group] : [inputs, outputs / group];
      for (const size of [...around(64).map((length) => [length]), [9, 7], [3, 4, 5]]) {
        const each = (value) => size.map(() => value);
        const attrs = {
          group,
          strides: each(2),
          dilations: each(size.length),
          pads: [...each(3), ...each(2)],
        };
        const weights = random.floats([...channels, ...each(3)]);
        const operands = [random.floats([2, inputs, ...size]), weights, random.floats([outputs])];
        await assertAsOnCpu(type, { inputs: operands, attrs });
      }
    });
  }
}

test("a bias, a residual and an activation take no dispatch of their own", async () => {
  const feeds = { x: random.floats([37, 20]), skip: random.floats([37, 12]) };
  const bytes = model({
    inputs: feeds,
    initializers: { w: random.floats([20, 12]), bias: random.floats([12]) },
    nodes: [
      node("MatMul", "x, w", "product"),
      node("Add", "product, bias", "shifted"),
      node("Add", "shifted, skip", "sum"),
      node("Relu", "sum", "y"),
    ],
    outputs: ["y"],
  });
  assert.equal((await assertModelAsOnCpu(bytes, feeds)).length, 1);
});
