import { test } from "node:test";
import { seeded } from "../../support/random.js";
import { f32, filled } from "../../support/tensors.js";
import { assertAsOnCpu } from "../agreement.js";

const random = seeded(1);
// From a team of one thread, over a whole workgroup, to rows that are cut into pieces.
const LENGTHS = [1, 3, 4, 511, 512, 513, 2048, 2052, 8191, 8193, 40_004];

for (const type of ["Softmax", "LogSoftmax", "Hardmax"]) {
  test(`${type} takes rows and columns of any length`, async () => {
    for (const length of LENGTHS) {
      for (const dims of [
        [3, length],
        [2, length, 3],
      ]) {
        await assertAsOnCpu(type, { inputs: [random.floats(dims, -9, 9)], attrs: { axis: 1 } });
      }
    }
    await assertAsOnCpu(type, { inputs: [random.floats([3, 70, 37])], attrs: { axis: 1 } });
  });

  test(`${type} takes masks, NaN and infinity`, async () => {
    const rows = [
      [1, -Infinity, 2, -Infinity],
      [-Infinity, -Infinity, -Infinity, -Infinity],
      [1, NaN, 2, NaN],
      [1, Infinity, 2, 3],
      [-3e38, -3e38, -Infinity, -3e38],
      [-0, 0, -200, 0],
    ];
    await assertAsOnCpu(type, { inputs: [f32(rows)] });
    await assertAsOnCpu(type, { inputs: [f32(rows.map((row) => row.slice(1)))] });
  });
}

for (const type of ["LayerNormalization", "SimplifiedLayerNormalization"]) {
  test(`${type} takes rows of any length`, async () => {
    for (const length of LENGTHS) {
      const inputs = [random.floats([3, length]), random.floats([length])];
      await assertAsOnCpu(type, { inputs, outputs: 2 });
    }
  });
}

test("a large mean or a large first element costs no digits", async () => {
  const length = 4096;
  const scale = filled("float32", [length], () => 1);
  const shifted = filled(
    "float32",
    [1, length],
    (index) => 1e6 + ((index >> 1) % 5) * (-1) ** index,
  );
  const outlier = filled("float32", [1, length], (index) => (index ? random.float(-1, 1) : 1e5));
  for (const x of [shifted, outlier])
    await assertAsOnCpu("LayerNormalization", { inputs: [x, scale] });
});

test("GroupNormalization takes few long groups and many short ones", async () => {
  for (const dims of [
    [1, 4, 100, 100],
    [1, 4, 99, 99],
    [9, 64, 3],
  ]) {
    const inputs = [random.floats(dims), random.floats([dims[1]]), random.floats([dims[1]])];
    await assertAsOnCpu("GroupNormalization", { opset: 21, inputs, attrs: { num_groups: 2 } });
    await assertAsOnCpu("InstanceNormalization", { inputs });
  }
});
