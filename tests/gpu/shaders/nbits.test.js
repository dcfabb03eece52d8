// Products and gathers with coded weights, at sizes under, at and over each workgroup's share.
import assert from "node:assert/strict";
import { test } from "node:test";
import { i64, model, node, seeded, tensor } from "../../support/index.js";
import { assertAsOnCpu, assertModelAsOnCpu } from "../agreement.js";

const random = seeded(15);
const bytes = (...dims) => random.ints("uint8", dims, 0, 255);

function coded(K, N, bits, block_size) {
  const blocks = Math.ceil(K / block_size);
  const codes = bytes(N, blocks, (block_size * bits) / 8);
  const zeros = bytes(N, Math.ceil((blocks * bits) / 8));
  // At level 1, the CPU does not round its activations.
  const attrs = { K, N, bits, block_size, accuracy_level: 1 };
  return { attrs, weights: [codes, random.floats([N, blocks]), zeros] };
}

for (const bits of [2, 4, 8]) {
  test(`rows and tiles of ${bits}-bit weights`, async () => {
    // The threads of a column take 32 words at a time.
    const round = (32 * 32) / bits;
    for (const step of [-1, 0, 1]) {
      for (const [rows, columns, method] of [
        [7, 8, "coded_row"],
        [32, 32, "coded_tiles"],
      ]) {
        const { attrs, weights } = coded(round + step, columns + step, bits, 32);
        const a = random.floats([rows + step, attrs.K]);
        const inputs = [a, ...weights, null, random.floats([attrs.N])];
        const [{ kernel }] = await assertAsOnCpu("com.microsoft.MatMulNBits", { inputs, attrs });
        assert.equal(kernel, method);
      }
    }
  });
}

test("bitsandbytes weights, whose rows start at whole words or within a byte", async () => {
  for (const K of [264, 263]) {
    for (const rows of [1, 33]) {
      const N = 12;
      const weights = [bytes((K * N) / 2), random.floats([Math.ceil((K * N) / 64)])];
      await assertAsOnCpu("com.microsoft.MatMulBnb4", {
        inputs: [random.floats([rows, K]), ...weights],
        attrs: { K, N, block_size: 64, quant_type: 1 },
      });
    }
  }
});

test("an index that is in range only in its low word picks zeros", async () => {
  const indices = tensor("int64", [1n, 2n ** 32n + 1n, -(2n ** 32n) + 1n, 2n ** 32n - 1n, -1n]);
  await assertAsOnCpu("com.microsoft.GatherBlockQuantized", {
    inputs: [bytes(5, 24), indices, random.floats([5, 3])],
    attrs: { block_size: 16 },
  });
});

test("a table that is tied to a product is gathered from in the product's form", async () => {
  const { attrs, weights } = coded(96, 50, 4, 32);
  const [codes, scales, zeros] = weights;
  const feeds = { ids: i64([[49, -50, 50, 7]]) };
  const tied = model({
    inputs: feeds,
    initializers: { codes, scales, zeros, shape: i64([50, -1]) },
    nodes: [
      node("Reshape", "codes, shape", "table"),
      node("com.microsoft.GatherBlockQuantized", "table, ids, scales, zeros", "x", {
        block_size: 32,
      }),
      node("com.microsoft.MatMulNBits", "x, codes, scales, zeros", "y", attrs),
    ],
    outputs: ["y"],
  });
  const nodes = await assertModelAsOnCpu(tied, feeds);
  assert.deepEqual(
    nodes.map(({ kernel }) => kernel),
    ["gather_nbits", "coded_row"],
  );
});
