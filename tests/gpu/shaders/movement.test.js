import assert from "node:assert/strict";
import { test } from "node:test";
import { EXACT } from "../../support/compare.js";
import { model, node } from "../../support/model.js";
import { runOnce } from "../../support/run.js";
import { f32, filled, i64, tensor } from "../../support/tensors.js";
import { assertAsOnCpu, assertModelAsOnCpu } from "../agreement.js";

const same = (type, inputs, more) =>
  assertAsOnCpu(type, { inputs, fed: inputs.length, tolerance: EXACT, ...more });
const numbered = (type, dims, first = 0) => filled(type, dims, (i) => (first + i * 7) % 113);
const spread = (dims, bound) => filled("int64", dims, (i) => ((i * 7919) % (2 * bound)) - bound);

test("Concat and Split move more parts than a shader binds, in vectors, words or elements", async () => {
  for (const [type, unit] of [
    ["float32", 4],
    ["int64", 1],
    ["uint8", 1],
  ]) {
    const widths = [1, 3, 0, 40, 2, 1, 5, 33, 1, 2].map((width) => width * unit);
    const parts = widths.map((width, i) => numbered(type, [3, width], i));
    await same("Concat", parts, { attrs: { axis: 1 } });
    const whole = numbered(type, [3, 88 * unit]);
    await same("Split", [whole, i64(widths)], { attrs: { axis: -1 }, outputs: 10, fed: 1 });
  }
});

test("Pad repeats and crops in every mode", async () => {
  for (const mode of ["constant", "reflect", "edge", "wrap"]) {
    for (const pads of [
      [0, 7, 0, 1, 9, 0],
      [1, -1, 11, 0, 2, -3],
      [0, 0, -2, 0, 0, 1],
    ]) {
      await same("Pad", [numbered("float32", [2, 5, 8]), i64(pads), f32(-3)], {
        attrs: { mode },
        fed: 1,
      });
    }
  }
  await same("Pad", [numbered("int64", [3]), i64([2, 1]), i64(-5)], { fed: 1 });
});

test("Pad takes a constant that is on the GPU", () => {
  const feeds = { x: numbered("float32", [40, 50]) };
  const nodes = [node("ReduceMax", "x", "top", { keepdims: 0 }), node("Pad", "x,pads,top", "y")];
  const initializers = { pads: i64([1, 2, 3, 4]) };
  return assertModelAsOnCpu(model({ nodes, inputs: feeds, initializers, outputs: ["y"] }), feeds);
});

test("the gathers pick rows of any width", async () => {
  for (const width of [1, 3, 384]) {
    await same("Gather", [numbered("float16", [2, 9, width]), spread([5, 3], 9)], {
      attrs: { axis: 1 },
    });
    await same("GatherND", [numbered("float32", [2, 4, 5, width]), spread([2, 7, 2], 4)], {
      attrs: { batch_dims: 1 },
    });
    await same("ReverseSequence", [numbered("float32", [5, 3, width]), i64([5, 0, 2])]);
  }
  await same("GatherElements", [numbered("int32", [4, 9, 7]), spread([3, 20, 6], 9)], {
    attrs: { axis: 1 },
  });
});

test("scatters apply repeated indices in their order", async () => {
  for (const reduction of ["none", "add", "mul", "max", "min"]) {
    for (const count of [1, 1023, 1024, 1025, 5000]) {
      const updates = filled("float32", [count, 4], (i) => 1 + Math.sin(i) / 9);
      const data = numbered("float32", [50, 4], 1);
      await same("ScatterND", [data, spread([count, 1], 40), updates], { attrs: { reduction } });
      await same("ScatterElements", [data, spread([count, 4], 37), updates], {
        attrs: { reduction },
      });
    }
  }
  for (const type of ["float16", "int8", "int64"]) {
    const inputs = [numbered(type, [5]), spread([300], 5), numbered(type, [300])];
    await same("ScatterElements", inputs, { attrs: { reduction: "add" } });
  }
});

test("TensorScatter wraps any write index", async () => {
  const tensors = [numbered("float32", [3, 2, 7, 4]), numbered("float32", [3, 2, 3, 4], 5)];
  await same("TensorScatter", [...tensors, i64([0, 4, 2])], { opset: 24 });
  const far = tensor("int64", [6n, -(2n ** 40n), 2n ** 62n + 1n]);
  await same("TensorScatter", [...tensors, far], { opset: 24, attrs: { mode: "circular" } });
});

test("an index that is out of range fails the run, whichever device has it", async () => {
  const x = numbered("float32", [4, 4]);
  const cases = [
    ["Gather", "x,j"],
    ["GatherElements", "x,j"],
    ["ScatterElements", "x,j,x"],
  ];
  for (const [type, names] of cases) {
    for (const mover of ["Identity", "Transpose"]) {
      for (const wrong of [4n, -5n, 2n ** 32n]) {
        const feeds = { x, i: filled("int64", [4, 4], (at) => (at === 6 ? wrong : 1n)) };
        const nodes = [node(mover, "i", "j"), node(type, names, "y")];
        await assert.rejects(
          runOnce(model({ nodes, inputs: feeds, outputs: ["y"] }), feeds, {
            executionProviders: ["webgpu"],
          }),
          new RegExp(`index ${wrong} is out of range for an axis of length 4`),
        );
      }
    }
  }
});

test("lengths and write indices that are on the GPU are checked there", async () => {
  const cases = [
    ["ReverseSequence", "x,j", /a sequence length is 5, but must be from 0 to 4/],
    ["TensorScatter", "x,x,j", /write index 5 does not fit the cache/],
  ];
  for (const [type, names, message] of cases) {
    const feeds = { x: numbered("float32", [4, 4, 2]), i: i64([0, 0]), k: i64([0, 0]) };
    const nodes = [node("Concat", "i,k", "j", { axis: 0 }), node(type, names, "y")];
    const bytes = model({ opset: { "": 24 }, nodes, inputs: feeds, outputs: ["y"] });
    await assertModelAsOnCpu(bytes, feeds);
    const faulty = { ...feeds, k: i64([0, 5]) };
    await assert.rejects(runOnce(bytes, faulty, { executionProviders: ["webgpu"] }), message);
  }
});

test("a scatter takes very many updates of one element", () => {
  const inputs = [
    f32([0, 0]),
    filled("int64", [70000], () => 1),
    filled("float32", [70000], () => 1),
  ];
  return same("ScatterElements", inputs, { attrs: { reduction: "add" } });
});
