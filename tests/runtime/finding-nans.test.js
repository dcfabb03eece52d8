// The option extraOutputs, and the ranges in a profile.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  ARITHMETIC,
  assertTensor,
  f32,
  graph,
  model,
  node,
  rejectsWith,
  runOnce,
  seeded,
  tensor,
} from "../support/index.js";
import { library } from "../support/library.js";

const random = seeded(5);

async function sessionOf(t, parts, options) {
  const session = await library.InferenceSession.create(model(parts), options);
  t.after(() => session.release());
  return session;
}

/** The optimizer fuses, transposes or folds each of its values, and drops "unused". */
function convolving(type) {
  const weights = (...dims) => tensor(type, Array.from(random.floats(dims).data), dims);
  return {
    inputs: { x: `${type}[1,3,5,w]` },
    initializers: { k: weights(4, 3, 2, 2), half: weights(4, 1, 1) },
    nodes: [
      node("Add", "half, half", "shift"),
      node("Conv", "x, k", "product"),
      node("Add", "product, shift", "sum"),
      node("Neg", "sum", "unused"),
      node("Relu", "sum", "y"),
    ],
    outputs: ["y"],
    x: weights(1, 3, 5, 7),
  };
}

for (const type of ["float32", "float16"]) {
  test(`any value of a ${type} model can be an output, in its own type and axes`, async (t) => {
    const { x, ...parts } = convolving(type);
    for (const name of ["shift", "product", "sum", "unused", "x", "k"]) {
      const session = await sessionOf(t, parts, { extraOutputs: [name, "y", name] });
      assert.deepEqual(session.outputNames, ["y", name]);
      const edited = model({ ...parts, outputs: ["y", name] });
      const expected = await runOnce(edited, { x }, { graphOptimizationLevel: "disabled" });
      const found = await session.run({ x });
      assert.equal(found[name].type, type);
      assert.equal(session.outputMetadata[1].type, type);
      for (const each of ["y", name]) assertTensor(found[each], expected[each], ARITHMETIC);
    }
  });
}

test("an extra output has the shape that the model declares, or else the one that is inferred", async (t) => {
  const { x, ...parts } = convolving("float32");
  const valueInfo = graph({ outputs: { sum: "float32[1,4,4,columns]" } }).output;
  const session = await sessionOf(
    t,
    { ...parts, inputs: { x }, valueInfo },
    { extraOutputs: ["sum", "product"] },
  );
  const shapes = session.outputMetadata.slice(1).map(({ shape }) => shape);
  assert.deepEqual(shapes, [
    [1, 4, 4, "columns"],
    [1, 4, 4, 6],
  ]);
});

test("a name that is no value of the main graph is refused", async (t) => {
  const branch = graph({ nodes: [node("Neg", "x", "inner")], outputs: ["inner"] });
  const parts = {
    inputs: { x: "float32[1]", c: "bool[]" },
    nodes: [{ ...node("If", "c", "y", { then_branch: branch, else_branch: branch }), name: "if" }],
    outputs: ["y"],
  };
  for (const name of ["z", "if", "inner", ""]) {
    const message = new RegExp(`extraOutputs has "${name}", which is no value`);
    await rejectsWith(sessionOf(t, parts, { extraOutputs: ["x", name] }), "INVALID_INPUT", message);
  }
  for (const extraOutputs of ["x", [1], [null]]) {
    await rejectsWith(sessionOf(t, parts, { extraOutputs }), "INVALID_INPUT", /extraOutputs/);
  }
});

const rangeOf = ({ min, max, nans, infinities }) => [min, max, nans, infinities];

for (const type of ["float32", "float16", "float64"]) {
  test(`a profile has each node's range in ${type}, and counts what is not finite`, async (t) => {
    const session = await sessionOf(
      t,
      {
        inputs: { x: `${type}[n]`, d: `${type}[n]` },
        nodes: [
          node("Div", "x, d", "quotient"),
          node("Split", "quotient", ["left", "right"], { num_outputs: 2 }),
          node("IsNaN", "right", "flags"),
          node("Shape", "left", "shape"),
        ],
        outputs: ["quotient", "flags", "shape"],
      },
      { graphOptimizationLevel: "disabled" },
    );
    const rangesFor = async (x, d) => {
      const { nodes } = await session.profile({ x: tensor(type, x), d: tensor(type, d) });
      return ["Div", "Split", "IsNaN", "Shape"].map((op) =>
        rangeOf(nodes.find((n) => n.op === op)),
      );
    };
    const mixed = [-3, 0.5, 1, 2];
    const ranges = await rangesFor([1, -6, 1, -1, 0, 0], [2, 2, 0, 0, 0, 1]);
    assert.deepEqual(ranges, [mixed, mixed, [0, 1, 0, 0], [3, 3, 0, 0]]);
    assert.deepEqual((await rangesFor([0, 0], [0, 0]))[0], [Number.NaN, Number.NaN, 2, 0]);
  });
}

test("a profile has the model's operator beside the one that ran, and no range for text", async (t) => {
  const session = await sessionOf(t, {
    inputs: { x: "float32[1,2]" },
    initializers: { w: f32([[1], [2]]) },
    nodes: [node("Gemm", "x, w", "y"), node("Cast", "y", "text", { to: 8 })],
    outputs: ["text"],
  });
  const [product, cast] = (await session.profile({ x: f32([[3, 4]]) })).nodes;
  assert.deepEqual([product.op, product.modelOp, product.max], ["MatMul", "Gemm", 11]);
  assert.deepEqual(rangeOf(cast), [Number.NaN, Number.NaN, 0, 0]);
});
