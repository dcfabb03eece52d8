import assert from "node:assert/strict";
import { test } from "node:test";
import { model, node } from "../../support/model.js";
import { seeded } from "../../support/random.js";
import { f32, i64 } from "../../support/tensors.js";
import { assertAsOnCpu, assertModelAsOnCpu } from "../agreement.js";

const random = seeded(2);

for (const type of ["GlobalAveragePool", "GlobalMaxPool", "GlobalLpPool"]) {
  test(`${type} takes planes of any size`, async () => {
    for (const length of [1, 49, 511, 512, 513, 8193, 140_000]) {
      await assertAsOnCpu(type, { inputs: [random.floats([1, 3, length], 0, 1)] });
    }
  });
}

test("between convolutions, operators take the channels last", async () => {
  const window = { kernel_shape: [3, 3], strides: [2, 2], pads: [1, 1, 1, 1] };
  for (const channels of [6, 20]) {
    const operands = [random.floats([channels]), random.floats([channels])];
    const cases = [
      ["MaxPool", window],
      ["AveragePool", window],
      ["GlobalAveragePool"],
      ["LRN", { size: 4, alpha: 0.5 }],
      ["InstanceNormalization", {}, operands],
      ["GroupNormalization", { num_groups: 2 }, operands],
      ["Resize", { mode: "nearest" }, [f32([], [0]), f32([1, 1, 2, 2])]],
      ["Resize", { mode: "linear" }, [f32([], [0]), f32([1, 1, 0.6, 1.5])]],
    ];
    for (const [type, attrs, constants = []] of cases) {
      const named = Object.fromEntries(constants.map((value, index) => [`c${index}`, value]));
      const feeds = { x: random.floats([2, channels, 37, 31]) };
      const weights = random.floats([channels, channels, 1, 1]);
      const bytes = model({
        opset: { "": 21 },
        nodes: [
          node("Conv", ["x", "w"], ["a"]),
          node(type, ["a", ...Object.keys(named)], ["b"], attrs),
          node("Conv", ["b", "w"], ["y"]),
        ],
        inputs: feeds,
        initializers: { w: weights, ...named },
        outputs: ["y"],
      });
      const nodes = await assertModelAsOnCpu(bytes, feeds, { note: `${type} of ${channels}` });
      assert.ok(nodes.some(({ op }) => op.endsWith(type)));
    }
  }
});

test("MaxPool gives the first of equal places, in both orders", async () => {
  for (const storage_order of [0, 1]) {
    await assertAsOnCpu("MaxPool", {
      inputs: [random.ints("float32", [2, 3, 5, 6, 7], -2, 2)],
      attrs: { kernel_shape: [2, 3, 2], pads: [1, 1, 0, 0, 1, 1], storage_order },
      outputs: 2,
    });
  }
});

test("Resize takes more than two axes, and many taps", async () => {
  for (const attrs of [{ mode: "nearest" }, { mode: "linear" }, { mode: "cubic", antialias: 1 }]) {
    const inputs = [random.floats([2, 5, 90, 70]), undefined, undefined, i64([3, 7, 11, 129])];
    await assertAsOnCpu("Resize", { opset: 19, inputs, attrs });
  }
});

test("GridSample takes wide pictures, and channels over one thread's", async () => {
  for (const mode of ["nearest", "linear", "cubic"]) {
    for (const channels of [7, 8, 9]) {
      await assertAsOnCpu("GridSample", {
        opset: 20,
        inputs: [random.floats([2, channels, 5, 3001]), random.floats([2, 3, 43, 2], -3, 3)],
        attrs: { mode, padding_mode: "reflection" },
        fed: 2,
      });
    }
  }
});
