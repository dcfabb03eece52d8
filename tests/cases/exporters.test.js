// Graphs that exporters write and onnxruntime runs, where the standard's text says something else.
// Each runs with the optimizer off and on.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  ARITHMETIC,
  assertTensor,
  f32,
  filled,
  graph,
  i64,
  model,
  node,
  rejectsWith,
  runGraph,
  runModel,
  runOp,
  tensor,
} from "../support/index.js";

const signal = (values) => f32([[values]]);
const counting = (...dims) => filled("float32", dims);

function gives(name, type, options, expected, tolerance) {
  test(name, async () => assertTensor(await runOp(type, options), expected, tolerance));
}

test("under align_corners the last output is the last input, whatever the scale", async () => {
  const x = counting(1, 2, 15, 15);
  const attrs = { mode: "linear", coordinate_transformation_mode: "align_corners" };
  const y = await runOp("Resize", { inputs: [x, null, f32([1, 1, 0.5, 0.5])], attrs });
  const at = (i) => Math.floor(i / 49) * 225 + (Math.floor(i / 7) % 7) * 35 + ((i % 7) * 14) / 6;
  assertTensor(y, filled("float32", [1, 2, 7, 7], at), ARITHMETIC);
});

gives(
  "Resize copies an axis whose length stays",
  "Resize",
  { inputs: [f32([[0, 1, 4]]), null, f32([2, 1.25])], attrs: { mode: "linear" } },
  f32([0, 1, 4, 0, 1, 4], [2, 3]),
);

test("a Loop without a cond input stops at its body's break", async () => {
  const body = graph({
    inputs: ["i", "on", "x"],
    initializers: { five: f32(5) },
    nodes: [node("Add", "x, x", "twice"), node("LessOrEqual", "twice, five", "goes_on")],
    outputs: ["goes_on", "twice"],
  });
  const run = (count) => runOp("Loop", { inputs: [count, null, f32(1)], attrs: { body } });
  assertTensor(await run(i64(10)), f32(8));
  assertTensor(await run(i64(2)), f32(4));
  assertTensor(await run(null), f32(8));
});

for (const [type, partial, last] of [
  ["MaxPool", 3, [2, 3]],
  ["AveragePool", 2, [1.5, 3]],
  ["LpPool", Math.sqrt(10), [Math.sqrt(5), 3]],
]) {
  gives(
    `${type} pools what there is of a window that overhangs`,
    type,
    { inputs: [signal([1, 2, 3, 4])], attrs: { kernel_shape: [3], strides: [2], dilations: [2] } },
    signal([partial]),
  );
  gives(
    `${type} takes ceil_mode under VALID too`,
    type,
    {
      inputs: [signal([1, 2, 3])],
      attrs: { kernel_shape: [2], strides: [2], auto_pad: "VALID", ceil_mode: 1 },
    },
    signal(last),
  );
}

test("a pool that overhangs after a convolution sees its input, as PaddleOCR needs", async () => {
  const { y } = await runGraph({
    inputs: { x: counting(1, 1, 2, 4), w: f32([1, 2, 3, 4], [4, 1, 1, 1]) },
    nodes: [
      node("Conv", "x, w", "features"),
      node("AveragePool", "features", "y", { kernel_shape: [3, 2], strides: [3, 2] }),
    ],
    outputs: ["y"],
  });
  assertTensor(y, f32([2.5, 4.5, 5, 9, 7.5, 13.5, 10, 18], [1, 4, 1, 2]));
});

test("Concat passes over an empty cache whose other sizes differ", async () => {
  const [empty, rows] = [counting(1, 2, 0, 4), counting(3, 2, 5, 4)];
  for (const inputs of [
    [empty, rows],
    [rows, empty],
    [empty, counting(7, 7, 0, 7), rows],
  ]) {
    assertTensor(await runOp("Concat", { inputs, attrs: { axis: 2 } }), rows);
  }
});

test("what follows such a Concat has the sizes of the part that is not empty", async () => {
  const bytes = model({
    inputs: { past: "float32[1,2,length,4]", rows: "float32[batch,heads,count,4]" },
    nodes: [
      node("Concat", "past, rows", "all", { axis: 2 }),
      node("Shape", "all", "y", { end: 2 }),
    ],
    outputs: ["y"],
  });
  const { y } = await runModel(bytes, { past: counting(1, 2, 0, 4), rows: counting(3, 6, 5, 4) });
  assertTensor(y, i64([3, 6]));
});

test("Concat still refuses an empty part that would leave a gap", async () => {
  const inputs = [counting(0, 2, 3), counting(1, 2, 2)];
  await rejectsWith(runOp("Concat", { inputs, attrs: { axis: 2 } }), "INVALID_INPUT", /axis 2/);
});

for (const end of [2n ** 63n - 1n, 2n ** 31n - 1n]) {
  gives(
    `Slice goes backwards to the first element for an end of ${end}`,
    "Slice",
    { inputs: [f32([1, 2, 3]), i64([-1]), i64([end]), i64([0]), i64([-1])] },
    f32([3, 2, 1]),
  );
}

const column = f32([[[1], [2]]]);
gives("Squeeze with no axes removes all", "Squeeze", { inputs: [column, i64([])] }, f32([1, 2]));
gives(
  "Squeeze may name an axis twice",
  "Squeeze",
  { inputs: [column, i64([0, -3])] },
  f32([[1], [2]]),
);

test("an input that is declared with shape [] takes any shape", async () => {
  const bytes = model({
    inputs: { x: "float32[]" },
    nodes: [node("Relu", "x", "y"), node("Shape", "y", "shape")],
    outputs: ["y", "shape"],
  });
  for (const x of [counting(2, 3), counting(1, 1), f32(4)]) {
    const { y, shape } = await runModel(bytes, { x });
    assertTensor(y, x);
    assertTensor(shape, i64(x.dims));
  }
});

gives(
  "Reshape with allowzero takes both 0 and -1",
  "Reshape",
  { inputs: [counting(2, 0, 6), i64([0, 3, -1])], attrs: { allowzero: 1 } },
  counting(0, 3, 4),
);
gives(
  "GatherND shares the tuples among the items of a smaller batch",
  "GatherND",
  { inputs: [counting(2, 3), i64([0, 1, 2, 0], [4, 1])], attrs: { batch_dims: 1 } },
  f32([0, 1, 5, 3]),
);
gives(
  "Compress passes over a condition past the axis",
  "Compress",
  { inputs: [f32([1, 2]), tensor("bool", [1, 0, 1])], attrs: { axis: 0 } },
  f32([1]),
);
gives(
  "PRelu broadcasts its input to a larger slope",
  "PRelu",
  { inputs: [f32([-1, 2]), f32([1, 2, 3, 4], [2, 2])] },
  f32([-1, 2, -3, 2], [2, 2]),
);
gives("a scalar is reduced along axis 0", "ReduceSum", { inputs: [f32(3), i64([0])] }, f32(3));
gives("ArgMax of a scalar is 0", "ArgMax", { inputs: [f32(3)] }, i64(0));
gives("0 to a negative integer power is 0", "Pow", { inputs: [i64([0]), i64([-1])] }, i64([0]));
gives(
  "Pad reflects what it crops, as PyTorch does",
  "Pad",
  { inputs: [counting(5), i64([-3, 4])], attrs: { mode: "reflect" } },
  f32([3, 4, 3, 2, 1, 0]),
);
gives("Pad takes its pads as a row", "Pad", { inputs: [f32([5]), i64([[1, 0]])] }, f32([0, 5]));
gives("Expand takes its shape as a row", "Expand", { inputs: [f32(5), i64([[2]])] }, f32([5, 5]));
gives("ConstantOfShape does too", "ConstantOfShape", { inputs: [i64([[2]])] }, f32([0, 0]));
gives(
  "onnxruntime's early LayerNormalization passes over attributes that it does not know",
  "LayerNormalization",
  { opset: 13, inputs: [f32([1, 3]), f32([1, 1])], attrs: { epsilon: 0, origin: 1 } },
  f32([-1, 1]),
);
gives(
  "MaxUnpool counts places in the output for indices that no MaxPool gave",
  "MaxUnpool",
  {
    inputs: [signal([7, 8]), i64([[[3, 0]]]), i64([1, 1, 5])],
    attrs: { kernel_shape: [2], strides: [2] },
  },
  signal([8, 0, 0, 7, 0]),
);
gives(
  "Normalizer's MAX divides by the largest magnitude, as scikit-learn does",
  "ai.onnx.ml.Normalizer",
  { inputs: [f32([[-4, 2]])], attrs: { norm: "MAX" } },
  f32([[-1, 0.5]]),
);
gives(
  "LabelEncoder takes the first of a key that it lists twice",
  "ai.onnx.ml.LabelEncoder",
  { opset: 2, inputs: [i64([1, 2])], attrs: { keys_int64s: [1, 2, 1], values_int64s: [5, 6, 7] } },
  i64([5, 6]),
);

test("a model that lacks data for an initializer loads if nothing reads it", async () => {
  const bytes = (input) =>
    model({
      inputs: { x: "float32[3]" },
      initializer: [{ name: "cut", dataType: 1, dims: [3] }],
      nodes: [node("Add", `x, ${input}`, "y")],
      outputs: ["y"],
    });
  assertTensor((await runModel(bytes("x"), { x: counting(3) })).y, f32([0, 2, 4]));
  await rejectsWith(runModel(bytes("cut"), { x: counting(3) }), "INVALID_MODEL", /"cut"/);
});

test("of two constants with one name, the later counts", async () => {
  const { y } = await runGraph({
    initializers: { c: f32(1) },
    nodes: [node("Constant", [], "c", { value: f32(5) }), node("Neg", "c", "y")],
    outputs: ["y"],
  });
  assertTensor(y, f32(-5));
});

test("attributes that start with two underscores are a tool's own", async () => {
  const run = (name) => runOp("Neg", { inputs: [f32(1)], attrs: { [name]: 1 } });
  assertTensor(await run("__origin"), f32(-1));
  await assert.rejects(run("_origin"), /no attribute "_origin"/);
});
