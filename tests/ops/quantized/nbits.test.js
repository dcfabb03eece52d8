import assert from "node:assert/strict";
import { test } from "node:test";
import { filled, i64, model, node, rejectsWith, runOp } from "../../support/index.js";
import { isOnGpu, library } from "../../support/library.js";

const MATMUL = "com.microsoft.MatMulNBits";
const GATHER = "com.microsoft.GatherBlockQuantized";
const floats = (...dims) => filled("float32", dims, () => 1);
const bytes = (...dims) => filled("uint8", dims, (index) => index % 251);

/** Runs with some inputs replaced, by position, and some attributes. */
function runner(operator, inputs, attrs) {
  return (otherInputs, otherAttrs) =>
    runOp(operator, {
      inputs: Array.from(Object.assign([...inputs], otherInputs)),
      attrs: { ...attrs, ...otherAttrs },
    });
}

const format = { K: 64, N: 3, block_size: 32 };
const matMul = runner(MATMUL, [floats(1, 64), bytes(3, 2, 16), floats(3, 2)], format);
const bnb4 = runner("com.microsoft.MatMulBnb4", [floats(1, 64), bytes(96), floats(6)], {
  ...format,
  quant_type: 1,
});
const gather = runner(GATHER, [bytes(3, 32), i64([0]), floats(3, 2)], { block_size: 32 });

test("a block size is a power of two from 16 up", async () => {
  for (const run of [matMul, bnb4, gather]) {
    for (const size of [8, 48, -32, 2n ** 32n]) {
      await rejectsWith(run({}, { block_size: size }), "INVALID_MODEL", /power of two/);
    }
  }
  await rejectsWith(gather({}, { block_size: 0 }), "INVALID_INPUT", /may not be 0/);
});

test("unknown formats are refused", async () => {
  await rejectsWith(matMul({}, { bits: 3 }), "INVALID_MODEL", /bits is 3/);
  await rejectsWith(gather({}, { bits: 1 }), "INVALID_MODEL", /bits is 1/);
  await rejectsWith(bnb4({}, { quant_type: 2 }), "INVALID_MODEL", /quant_type is 2/);
  await rejectsWith(matMul({}, { accuracy_level: 5 }), "INVALID_MODEL", /accuracy_level is 5/);
  await rejectsWith(matMul({}, { weight_prepacked: 1 }), "UNSUPPORTED", /prepacked/);
});

test("K and N must fit the inputs", async () => {
  for (const run of [matMul, bnb4]) {
    await rejectsWith(run({}, { N: -1 }), "INVALID_MODEL", /N may not be -1/);
    await rejectsWith(run({}, { K: 2n ** 32n + 64n }), "INVALID_MODEL", /K may not be/);
    await rejectsWith(run({ 0: floats(1, 32) }), "INVALID_INPUT", /last dimension must be 64/);
    await rejectsWith(run({ 0: floats() }), "INVALID_INPUT", /last dimension/);
    await rejectsWith(run({}, { N: 2 ** 20 }), "INVALID_INPUT", /input 1 has shape/);
  }
});

test("every part of the weights must be whole", async () => {
  const parts = [bytes(3, 1, 16), floats(5), bytes(3, 2), filled("int32", [63]), floats(2)];
  for (const [index, part] of parts.entries()) {
    const message = new RegExp(`input ${index + 1} has shape`);
    await rejectsWith(matMul({ [index + 1]: part }), "INVALID_INPUT", message);
  }
  await rejectsWith(matMul({ 1: floats(3, 2, 16) }), "INVALID_INPUT", /input 1 may not have type/);
  await rejectsWith(bnb4({ 2: floats(5) }), "INVALID_INPUT", /must have 6 elements/);
  await rejectsWith(gather({ 2: floats(3, 1) }), "INVALID_INPUT", /must have shape \[3,2\]/);
  await rejectsWith(gather({ 3: bytes(3, 2) }), "INVALID_INPUT", /must have shape \[3,1\]/);
});

test("g_idx may name only blocks that there are", async () => {
  for (const block of [2, -1]) {
    const indices = filled("int32", [64], (row) => (row === 63 ? block : 0));
    await rejectsWith(matMul({ 4: indices }), "INVALID_INPUT", /there are 2 blocks/);
  }
});

test("GatherBlockQuantized checks its axes", async () => {
  await rejectsWith(gather({}, { gather_axis: 2 }), "INVALID_INPUT", /axis 2/);
  await rejectsWith(gather({}, { quantize_axis: -3 }), "INVALID_INPUT", /axis -3/);
});

async function profiled(parts, feeds, options) {
  const session = await library.InferenceSession.create(
    model({ inputs: feeds, ...parts }),
    options,
  );
  const { nodes } = await session.profile(feeds);
  await session.release();
  return nodes;
}

test("the CPU rounds activations no further than the model allows", { skip: isOnGpu }, async () => {
  const kernel = async (attrs) => {
    const nodes = [node(MATMUL, "a, codes, scales", "y", { ...format, ...attrs })];
    const initializers = { codes: bytes(3, 2, 16), scales: floats(3, 2) };
    return (await profiled({ nodes, initializers, outputs: ["y"] }, { a: floats(8, 64) }))[0]
      .kernel;
  };
  assert.equal(await kernel({}), "int16");
  assert.equal(await kernel({ accuracy_level: 1 }), "float");
  assert.equal(await kernel({ accuracy_level: 3 }), "int16");
});

test("a table is read from the packed weights only if it is the same matrix", async () => {
  const gatherer = async (scales) => {
    const nodes = [
      node("Reshape", "codes, shape", "table"),
      node(GATHER, ["table", "ids", scales], "x", { block_size: 32 }),
      node(MATMUL, "x, codes, scales", "y", format),
    ];
    const initializers = {
      codes: bytes(3, 2, 16),
      scales: floats(3, 2),
      others: filled("float32", [3, 2]),
      shape: i64([3, 32]),
    };
    return (await profiled({ nodes, initializers, outputs: ["y"] }, { ids: i64([1]) }))[0].op;
  };
  assert.match(await gatherer("scales"), /GatherNBits/);
  assert.match(await gatherer("others"), /GatherBlockQuantized/);
});
