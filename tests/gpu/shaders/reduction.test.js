import { test } from "node:test";
import { EXACT } from "../../support/compare.js";
import { f32, filled, i64 } from "../../support/tensors.js";
import { assertAsOnCpu } from "../agreement.js";

const waves = (dims, type = "float32") => filled(type, dims, (i) => 1 + Math.sin(i * i) / 64);
const tied = (dims, type = "float32") => filled(type, dims, (i) => ((i * 7919) % 201) - 100);
const SPECIAL = f32([
  [1, NaN, Infinity, NaN],
  [-Infinity, -Infinity, -Infinity, -Infinity],
  [2, Infinity, -Infinity, 0],
  [1e30, 1e30, 1e-30, 1e-30],
  [3, Infinity, 3, -1],
]);
const REDUCTIONS = "L1 L2 LogSum LogSumExp Max Mean Min Prod Sum SumSquare".split(" ");

test("reductions take lines under, at and over a team and a piece", async () => {
  const cases = [
    ...[1, 7, 8, 1023, 1024, 16384, 16385].map((length) => [[3, length], [1]]),
    [[2, 700, 33], [1]],
    [[9000, 3], [0]],
    [
      [5, 6, 7, 8],
      [0, 2],
    ],
    [
      [3, 2, 20000],
      [0, 2],
    ],
  ];
  for (const name of REDUCTIONS) {
    for (const [dims, axes] of cases) {
      await assertAsOnCpu(`Reduce${name}`, { inputs: [waves(dims), i64(axes)] });
    }
    await assertAsOnCpu(`Reduce${name}`, { inputs: [SPECIAL, i64([1])] });
  }
});

test("integers are reduced in 64 bits", async () => {
  const large = filled("int32", [2, 999], (i) => (i < 999 ? 1 : -1) * (2e9 - i));
  const long = filled("int64", [2, 999], (i) => BigInt(i - 700) * 0x123456789an + 1n);
  for (const name of ["Mean", "Max", "Prod"]) {
    for (const x of [large, long]) {
      await assertAsOnCpu(`Reduce${name}`, { inputs: [x, i64([1])], tolerance: EXACT });
    }
  }
});

test("ArgMax and ArgMin break ties as the CPU does", async () => {
  for (const type of ["ArgMax", "ArgMin"]) {
    for (const last of [0, 1]) {
      for (const x of [tied([2, 40000]), tied([2, 300, 5]), SPECIAL, f32([[0, -0, 0, -0]])]) {
        await assertAsOnCpu(type, { inputs: [x], attrs: { axis: 1, select_last_index: last } });
      }
    }
  }
});

test("TopK sorts within a workgroup and merges past it", async () => {
  const cases = [
    [tied([300, 8]), 2],
    [tied([2, 1023]), 1023],
    [tied([2, 1024]), 1],
    [tied([2, 1025, 3]), 1025],
    [tied([2, 5000]), 50],
    [tied([1, 7000], "int8"), 3000],
    [SPECIAL, 4],
  ];
  for (const largest of [0, 1]) {
    for (const [x, k] of cases) {
      const attrs = { axis: 1, largest };
      await assertAsOnCpu("TopK", { inputs: [x, i64([k])], attrs, outputs: 2, tolerance: EXACT });
    }
  }
});

test("CumSum does not drift along a long line", async () => {
  // The CPU rounds a sum of doubles, so the two may differ by one step of a float32.
  const tolerance = { rtol: 2 ** -23, atol: 0 };
  for (const dims of [
    [2, 7],
    [2, 4096],
    [2, 4097],
    [1, 100000],
    [2, 3000, 9],
    [1, 17000, 32],
  ]) {
    for (const [exclusive, reverse] of [
      [0, 0],
      [1, 1],
    ]) {
      await assertAsOnCpu("CumSum", {
        inputs: [waves(dims), i64(1)],
        attrs: { exclusive, reverse },
        tolerance,
      });
    }
  }
  await assertAsOnCpu("CumSum", { inputs: [tied([5000], "int64"), i64(0)], tolerance: EXACT });
  await assertAsOnCpu("CumProd", { opset: 26, inputs: [waves([5000]), i64(0)] });
});

test("Einsum transposes, takes diagonals and sums", async () => {
  const cases = [
    ["bqhd,bkhd->bhqk", [2, 9, 3, 8], [2, 5, 3, 8]],
    ["ii->i", [6, 6]],
    ["ij->", [6, 5]],
    ["ij,jk,kl->li", [5, 6], [6, 7], [7, 5]],
  ];
  for (const [equation, ...shapes] of cases) {
    const inputs = shapes.map((dims) => waves(dims));
    await assertAsOnCpu("Einsum", { inputs, attrs: { equation }, fed: inputs.length });
  }
});
