import assert from "node:assert/strict";
import { test } from "node:test";
import {
  ARITHMETIC,
  assertTensor,
  f32,
  filled,
  i64,
  model,
  node,
  runOnce,
  seeded,
  tensor,
} from "../../support/index.js";
import { library } from "../../support/library.js";
import { assertAsOnCpu, assertModelAsOnCpu } from "../agreement.js";

const { floats, ints } = seeded(14);
const i32 = (values) => tensor("int32", values);
const GQA = "com.microsoft.GroupQueryAttention";

const check = (type, inputs, attrs, others) =>
  assertAsOnCpu(type, { inputs, attrs, fed: inputs.length, ...others });
const attend = (inputs, attrs, outputs) =>
  check("Attention", inputs, attrs, { opset: 25, outputs });

/** Six heads of queries, and two of keys and values. */
function operands(queries, keys, depth = 8, width = depth) {
  return [floats([2, 6, queries, depth]), floats([2, 2, keys, depth]), floats([2, 2, keys, width])];
}

test("blocks of queries and of keys may be short, whole or several", async () => {
  for (const queries of [9, 31, 32, 33, 70]) {
    for (const keys of [1, 31, 32, 33, 97]) {
      const [{ kernel }] = await attend(operands(queries, keys), { is_causal: keys % 2 });
      assert.equal(kernel, "attention in blocks");
    }
  }
});

test("few queries go by row, and split long rows over workgroups", async () => {
  for (const queries of [1, 2, 8]) {
    for (const keys of [1, 127, 128, 129, 512, 513, 1100]) {
      const [{ kernel }] = await attend(operands(queries, keys));
      assert.equal(kernel, "attention by row");
    }
  }
});

test("heads may have any size", async () => {
  for (const queries of [1, 9]) {
    for (const [depth, width] of [
      [1, 3],
      [31, 33],
      [32, 32],
      [36, 128],
      [65, 129],
      [4, 516],
    ]) {
      await attend(operands(queries, 35, depth, width));
    }
  }
});

test("windows and lengths hide keys, even whole blocks and splits of them", async () => {
  for (const queries of [3, 40]) {
    const inputs = [...operands(queries, 700), null, null, null, i64([690, 2])];
    await attend(inputs, { is_causal: 1 });
    await attend(inputs, { left_window_size: 37, right_window_size: 1, softcap: 0.5 });
  }
});

test("a peak may come late, and a row may be wholly masked", async () => {
  for (const queries of [4, 12]) {
    const keys = 600;
    const terms = [
      () => -Infinity,
      () => -3.4028234e38,
      (k) => k / 4,
      (k) => (k < 599 ? -Infinity : 0),
    ];
    const term = (i) => terms[Math.floor(i / keys) % 4](i % keys);
    const inputs = [...operands(queries, keys), filled("float32", [queries, keys], term)];
    // The first rows of two heads: one is wholly masked, and the other is not.
    inputs[0].data[0] = inputs[0].data[8 * (queries + 2)] = NaN;
    await attend(inputs);
  }
});

test("a past is joined with the new rows", async () => {
  for (const depth of [3, 8]) {
    const past = () => floats([2, 2, 130, depth]);
    await attend([...operands(2, 2, depth), null, past(), past()], { is_causal: 1 }, 3);
  }
});

test("spelled-out attention is one node", async () => {
  const feeds = {
    q: floats([2, 40, 3, 8]),
    k: floats([2, 33, 3, 8]),
    v: floats([2, 33, 3, 8]),
    mask: floats([2, 1, 1, 33]),
  };
  const heads = { perm: [0, 2, 1, 3] };
  const nodes = [
    node("Transpose", "q", "queries", heads),
    node("Transpose", "k", "keys", { perm: [0, 2, 3, 1] }),
    node("Transpose", "v", "values", heads),
    node("MatMul", "queries, keys", "scores"),
    node("Add", "scores, mask", "masked"),
    node("Softmax", "masked", "weights"),
    node("MatMul", "weights, values", "result"),
    node("Transpose", "result", "y", heads),
  ];
  const ran = await assertModelAsOnCpu(model({ nodes, inputs: feeds, outputs: ["y"] }), feeds);
  assert.deepEqual(
    ran.map(({ kernel }) => kernel),
    ["attention in blocks"],
  );
});

test("MultiHeadAttention takes a bias, and padding as a mask or as a list", async () => {
  for (const mask of [ints("int32", [2, 40], 0, 1), i32([40, 33, 5, 0])]) {
    const inputs = [
      floats([2, 33, 16]),
      floats([2, 40, 16]),
      floats([2, 40, 16]),
      floats([48]),
      mask,
    ];
    await check("com.microsoft.MultiHeadAttention", inputs, { num_heads: 2 });
  }
});

test("GroupQueryAttention normalizes, rotates and appends", async () => {
  for (const [queries, past, last] of [
    [33, 0, [32, 20]],
    [1, 600, [600, 17]],
  ]) {
    const cache = () => floats([2, 2, past, 8]);
    const table = () => floats([601, 4]);
    const inputs = [floats([2, queries, 80]), null, null, cache(), cache(), i32(last)];
    inputs.push(i32(past + queries), table(), table(), null, null, floats([6]), null, null);
    inputs.push(floats([8]), floats([8]));
    await check(GQA, inputs, { num_heads: 6, kv_num_heads: 2, do_rotary: 1 }, { outputs: 3 });
  }
});

/** A layer of a decoder, in which the lengths come from the mask. */
function decoder() {
  const cache = "float32[1,1,past,8]";
  return model({
    nodes: [
      node("ReduceSum", "mask, one", "count"),
      node("Sub", "count, one", "index"),
      node("Cast", "index", "last", { to: 6 }),
      node("Shape", "mask", "length", { start: 1 }),
      node("Cast", "length", "total", { to: 6 }),
      node(GQA, "x, , , pastKeys, pastValues, last, total", "y, keys, values", {
        num_heads: 2,
        kv_num_heads: 1,
      }),
    ],
    inputs: { x: "float32[1,1,32]", mask: "int64[1,total]", pastKeys: cache, pastValues: cache },
    initializers: { one: i64([1]) },
    outputs: ["y", "keys", "values"],
  });
}

async function openOnGpu(t, bytes, options = {}) {
  const session = await library.InferenceSession.create(bytes, {
    executionProviders: ["webgpu"],
    ...options,
  });
  t.after(() => session.release());
  return session;
}

test("a decoder's lengths stay on the CPU, however long its mask is", async (t) => {
  const session = await openOnGpu(t, decoder());
  for (const past of [5, 2000]) {
    const { nodes } = await session.profile({
      x: floats([1, 1, 32]),
      mask: filled("int64", [1, past + 1], () => 1),
      pastKeys: floats([1, 1, past, 8]),
      pastValues: floats([1, 1, past, 8]),
    });
    const onGpu = nodes.filter(({ device }) => device === "webgpu");
    assert.deepEqual(
      onGpu.map(({ kernel }) => kernel),
      ["attention by row"],
    );
  }
});

test("a token takes two dispatches, or three with a long cache, and compiles nothing", async (t) => {
  const preferredOutputLocation = { keys: "gpu-buffer", values: "gpu-buffer" };
  const session = await openOnGpu(t, decoder(), { preferredOutputLocation });
  const compiles = t.mock.method(GPUDevice.prototype, "createComputePipelineAsync");
  const dispatches = t.mock.method(GPUComputePassEncoder.prototype, "dispatchWorkgroups");
  let expected = { keys: floats([1, 1, 509, 8]), values: floats([1, 1, 509, 8]) };
  let found = expected;
  for (let total = 510; total < 515; total++) {
    const token = { x: floats([1, 1, 32]), mask: filled("int64", [1, total], () => 1) };
    const after = ({ keys, values }) => ({ ...token, pastKeys: keys, pastValues: values });
    expected = await runOnce(decoder(), after(expected), { executionProviders: ["wasm"] });
    for (const { mock } of [compiles, dispatches]) mock.resetCalls();
    found = await session.run(after(found));
    assertTensor(found.y, expected.y, ARITHMETIC);
    assert.equal(dispatches.mock.callCount(), total > 512 ? 3 : 2);
    if (total > 510) assert.equal(compiles.mock.callCount(), 0);
  }
});

/** Runs a node whose input "given" is on the GPU alone, and gives the numbers of its result. */
async function runWithResident(t, only, feeds) {
  const copy = model({
    nodes: [node("Identity", "given", "copy")],
    inputs: { given: feeds.given },
    outputs: ["copy"],
  });
  const source = await openOnGpu(t, copy, { preferredOutputLocation: "gpu-buffer" });
  const given = (await source.run({ given: feeds.given })).copy;
  assert.equal(given.location, "gpu-buffer");
  const bytes = model({ opset: { "": 24 }, nodes: [only], inputs: feeds, outputs: ["y"] });
  const { outputs, nodes } = await (await openOnGpu(t, bytes)).profile({ ...feeds, given });
  assert.equal(nodes[0].device, "webgpu");
  return [...outputs.y.data];
}

test("lengths and positions that are on the GPU are checked there", async (t) => {
  const values = f32([2, 4, 9], [1, 1, 3, 1]);
  const feeds = { x: f32([0], [1, 1, 1, 1]), values };
  const standard = (length) =>
    runWithResident(t, node("Attention", "x, values, values, , , , given", "y"), {
      ...feeds,
      given: i64([length]),
    });
  assert.deepEqual(await standard(2), [3]);
  await assert.rejects(standard(2 ** 32 + 2), /nonpad_kv_seqlen has 4294967298, but there are 3/);

  const heads = { num_heads: 1, kv_num_heads: 1 };
  const grouped = (last) =>
    runWithResident(t, node(GQA, "x, x, x, values, values, given, total", "y", heads), {
      x: f32([0], [1, 1, 1]),
      values,
      given: i32([last]),
      total: i32(4),
    });
  assert.deepEqual(await grouped(1), [1]);
  await assert.rejects(grouped(4), /seqlens_k has 4/);
  await assert.rejects(grouped(-1), /seqlens_k has -1/);

  const rotated = (position) =>
    runWithResident(t, node("RotaryEmbedding", "x, cos, sin, given", "y"), {
      x: f32([1, 2], [1, 1, 1, 2]),
      cos: f32([[1], [0]]),
      sin: f32([[0], [1]]),
      given: i64([[position]]),
    });
  assert.deepEqual(await rotated(-1), [-2, 1]);
  await assert.rejects(rotated(2), /position 2 is outside the 2 rows/);
});

test("a state of linear attention may fill its workgroups or not", async () => {
  for (const [depth, width] of [
    [7, 31],
    [8, 32],
    [9, 33],
  ]) {
    const tokens = (size, ...range) => floats([2, 5, size], ...range);
    const inputs = [
      tokens(4 * depth),
      tokens(2 * depth),
      tokens(2 * width),
      floats([2, 2, depth, width]),
    ];
    inputs.push(tokens(2 * depth, -1, 0), tokens(2, 0, 1));
    await check(
      "LinearAttention",
      inputs,
      { q_num_heads: 4, kv_num_heads: 2 },
      { opset: 27, outputs: 2 },
    );
  }
});

test("a causal convolution's input may be shorter than its state", async () => {
  for (const length of [1, 3, 50]) {
    const inputs = [floats([2, 5, length]), floats([5, 1, 4]), floats([5]), floats([2, 5, 3])];
    await check("CausalConvWithState", inputs, { activation: "silu" }, { opset: 27, outputs: 2 });
  }
});
