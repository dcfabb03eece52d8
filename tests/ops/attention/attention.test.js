import { test } from "node:test";
import { assertTensor, f32, filled, i64, rejectsWith, runOp, tensor } from "../../support/index.js";

const zeros = (...dims) => filled("float32", dims, () => 0);
const i32 = (values) => tensor("int32", values);

/** Runs an operator on valid inputs and attributes, of which a test changes some. */
function varying(operator, opset, inputs, attrs = {}) {
  return (changes, others = {}) =>
    runOp(operator, {
      opset,
      inputs: Array.from(Object.assign([...inputs], changes)),
      attrs: { ...attrs, ...others },
    });
}

const badInput = (run, message) => rejectsWith(run, "INVALID_INPUT", message);
const badModel = (run, message) => rejectsWith(run, "INVALID_MODEL", message);

test("Attention checks its operands against each other", async () => {
  const run = varying("Attention", 25, [zeros(1, 4, 2, 8), zeros(1, 2, 3, 8), zeros(1, 2, 3, 5)]);
  assertTensor(await run({}), zeros(1, 4, 2, 5));
  await badInput(run({ 0: zeros(1, 3, 2, 8) }), /do not match/);
  await badInput(run({ 1: zeros(1, 2, 3, 7) }), /do not match/);
  await badInput(run({ 2: zeros(1, 2, 4, 5) }), /do not match/);
  await badInput(run({ 3: zeros(2, 4) }), /attn_mask has shape \[2,4\]/);
  await badInput(run({ 3: zeros(3, 3) }), /broadcast/);
  await badInput(run({ 4: zeros(1, 2, 1, 8), 5: zeros(1, 2, 2, 5) }), /differ in length/);
  await badInput(run({ 6: i64([4]) }), /nonpad_kv_seqlen has 4/);
  await badInput(run({ 0: zeros(1, 2, 8), 1: zeros(1, 2, 8), 2: zeros(1, 2, 8) }), /0 heads/);
  await badModel(run({ 4: zeros(1, 2, 1, 8) }), /given together/);
  await badModel(run({}, { qk_matmul_output_mode: 4 }), /qk_matmul_output_mode/);
  await badModel(run({}, { left_window_size: -2 }), /left_window_size/);
});

test("Attention takes scores far beyond the range of exp", async () => {
  for (const queries of [1, 9]) {
    const query = filled("float32", [1, 1, queries, 1], () => 1e4);
    const inputs = [query, f32([-5, 7, 7], [1, 1, 3, 1]), f32([100, 2, 4], [1, 1, 3, 1])];
    const expected = filled("float32", query.dims, () => 3);
    assertTensor(await runOp("Attention", { inputs }), expected);
  }
});

test("a NaN in a query spoils its own row alone", async () => {
  for (const queries of [2, 9]) {
    const row = (usual) => filled("float32", [1, 1, queries, 1], (i) => (i === 1 ? NaN : usual));
    const inputs = [row(0), f32([1, 2], [1, 1, 2, 1]), f32([2, 4], [1, 1, 2, 1])];
    assertTensor(await runOp("Attention", { inputs }), row(3));
  }
});

test("a fully masked row of Attention gives zeros, whatever its query holds", async () => {
  for (const type of ["float32", "float64"]) {
    for (const queries of [2, 9]) {
      const rows = (width, odd, usual) =>
        filled(type, [1, 1, queries, width], (i) => (i < width ? odd : usual));
      const keys = tensor(type, [2, 4], [1, 1, 2, 1]);
      const inputs = [rows(1, NaN, 0), keys, keys, rows(2, -Infinity, 0)];
      const attrs = { qk_matmul_output_mode: 3 };
      const [y, , , weights] = await runOp("Attention", { inputs, attrs, outputs: 4 });
      assertTensor(y, rows(1, 0, 3));
      assertTensor(weights, rows(2, 0, 0.5));
    }
  }
});

test("attention without a result takes no memory for its batch or its keys", async () => {
  const none = zeros(2 ** 30, 1, 0, 1);
  const [y] = await runOp("Attention", { inputs: [none, none, none], outputs: 3 });
  assertTensor(y, none);
  const [query, keys] = [zeros(1, 1, 0), zeros(1, 2 ** 31 - 1, 0)];
  const [padded] = await runOp("com.microsoft.MultiHeadAttention", {
    inputs: [query, keys, keys, null, i32([1])],
    attrs: { num_heads: 1 },
    outputs: 3,
  });
  assertTensor(padded, query);
});

test("GroupQueryAttention checks the lengths against the cache", async () => {
  const [token, past] = [zeros(1, 1, 8), zeros(1, 1, 3, 8)];
  const inputs = [zeros(1, 1, 16), token, token, past, past, i32([3]), i32(4)];
  const attrs = { num_heads: 2, kv_num_heads: 1 };
  const run = varying("com.microsoft.GroupQueryAttention", 1, inputs, attrs);
  assertTensor(await run({}), zeros(1, 1, 16));
  await badInput(run({ 5: i32([4]) }), /seqlens_k has 4/);
  await badInput(run({ 5: i32([5]), 6: i32(6) }), /seqlens_k has 5/);
  await badInput(run({ 5: i32([-2]) }), /seqlens_k has -2/);
  await badInput(run({ 5: i32([3, 3]) }), /seqlens_k has shape/);
  await badInput(run({ 7: zeros(3, 4), 8: zeros(3, 4) }, { do_rotary: 1 }), /position 3/);
  await badInput(run({ 10: zeros(1, 1, 1, 3) }), /attention_bias/);
  await badModel(run({}, { kv_num_heads: 0 }), /kv_num_heads/);
  await rejectsWith(run({ 16: i32([1]) }), "UNSUPPORTED", /query_seqlens/);
  await badModel(run({ 14: zeros(8) }), /must be given together/);
  await badInput(run({ 14: zeros(8), 15: zeros(4) }), /input 15 has shape/);
});

test("a sliding cache must hold the window", async () => {
  const [token, past] = [zeros(1, 1, 8), zeros(1, 1, 3, 8)];
  const inputs = [token, token, token, past, past, i32([99]), i32(100)];
  const attrs = { num_heads: 1, kv_num_heads: 1, sliding_window_cache: 1, local_window_size: 3 };
  const run = varying("com.microsoft.GroupQueryAttention", 1, inputs, attrs);
  assertTensor(await run({}), token);
  assertTensor(await run({ 5: i32([2 ** 31 - 2]), 6: i32(2 ** 31 - 1) }), token);
  await badInput(run({}, { local_window_size: 4 }), /3 rows cannot hold a window of 4/);
  await badModel(run({}, { local_window_size: -1 }), /needs local_window_size/);
  await badInput(run({ 5: i32([100]) }), /seqlens_k has 100/);
  await badInput(run({ 10: zeros(1, 1, 1, 3) }), /attention_bias has fewer than 100/);
  // A layer that brings no keys of its own cannot look further back than the cache does.
  const none = zeros(1, 0, 8);
  await badInput(run({ 0: zeros(1, 2, 8), 1: none, 2: none }), /no longer holds position 96/);
});

test("a quantized cache must fit its width and its scales", async () => {
  const [token, past] = [zeros(1, 1, 8), filled("int8", [1, 1, 3, 8], () => 0)];
  const inputs = Object.assign([token, token, token, past, past, i32([3]), i32(4)], {
    12: f32([1]),
    13: f32([1]),
  });
  const run = varying("com.microsoft.GroupQueryAttention", 1, inputs, {
    num_heads: 1,
    kv_num_heads: 1,
    k_quant_type: "PER_TENSOR",
    v_quant_type: "PER_TENSOR",
    kv_cache_bit_width: 8,
  });
  assertTensor(await run({}), token);
  await badInput(run({ 12: zeros(3) }), /with 3 scales/);
  await badInput(run({ 3: zeros(1, 1, 3, 8) }), /input 3 .*float32/);
  await badInput(run({}, { kv_cache_bit_width: 4 }), /input 3 .*int8/);
  await badModel(run({}, { kv_cache_bit_width: 2 }), /kv_cache_bit_width may not be 2/);
  await badModel(run({ 13: null }), /v_quant_type needs a scale/);
});

test("a shared cache must have room, and the beams that are named", async () => {
  const [token, past] = [zeros(2, 1, 8), zeros(2, 1, 3, 8)];
  const beams = (dims, beam) => filled("int32", dims, () => beam);
  const inputs = [token, token, token, null, null, null, past, past, i32([2]), beams([1, 2, 3], 1)];
  const run = varying("com.microsoft.MultiHeadAttention", 1, inputs, { num_heads: 1 });
  assertTensor(await run({}), token);
  await badInput(run({ 8: i32([3]) }), /past_sequence_length is 3/);
  await badInput(run({ 8: i32([-1]) }), /past_sequence_length is -1/);
  await badInput(run({ 9: beams([1, 2, 3], 2) }), /cache_indirection has 2/);
  await badInput(run({ 9: beams([1, 2, 3], -1) }), /cache_indirection has -1/);
  await badInput(run({ 9: beams([1, 3, 3], 0) }), /cache_indirection has shape/);
  await badInput(run({ 9: beams([1, 2, 1], 0) }), /cache_indirection has shape/);
});

test("MRotaryEmbedding needs three positions, and sections that cover the pairs", async () => {
  const ids = (position) => i64([[[0, 1]], [[0, 1]], [[0, position]]]);
  const inputs = [zeros(1, 1, 2, 8), ids(4), zeros(5, 4), zeros(5, 4)];
  const run = varying("com.microsoft.MRotaryEmbedding", 1, inputs, { mrope_section: [2, 1, 1] });
  assertTensor(await run({}), inputs[0]);
  await badInput(run({ 1: ids(5) }), /position 5/);
  await badInput(run({ 1: i64([[0, 1]]) }), /input 1 has shape/);
  await badInput(run({}, { mrope_section: [2, 2, 1] }), /there are 4 pairs/);
  await badModel(run({}, { mrope_section: [2, 2] }), /mrope_section/);
  await badModel(run({}, { mrope_section: [5, 0, -1] }), /mrope_section/);
});

test("MultiHeadAttention checks its bias and masks", async () => {
  const inputs = [zeros(1, 2, 8), zeros(1, 3, 8), zeros(1, 3, 8)];
  const run = varying("com.microsoft.MultiHeadAttention", 1, inputs, { num_heads: 2 });
  assertTensor(await run({}), zeros(1, 2, 8));
  await badInput(run({}, { num_heads: 3 }), /3 heads/);
  await badInput(run({ 3: zeros(8) }), /input 3 has shape/);
  await badInput(run({ 4: i32([[1, 1]]) }), /the mask has shape/);
  await badInput(run({ 5: zeros(1, 1, 2, 2) }), /attention_bias/);
});

test("RotaryEmbedding refuses positions and widths outside its tables", async () => {
  const inputs = [zeros(1, 1, 2, 8), zeros(5, 4), zeros(5, 4), i64([[0, 4]])];
  const run = varying("RotaryEmbedding", 23, inputs);
  assertTensor(await run({}), inputs[0]);
  await badInput(run({ 3: i64([[0, 5]]) }), /position 5/);
  await badInput(run({ 3: i64([[-6, 0]]) }), /position -6/);
  await badInput(run({ 1: zeros(5, 3), 2: zeros(5, 3) }), /cannot rotate 8/);
  await badInput(run({}, { rotary_embedding_dim: 3 }), /cannot rotate 3/);
});

test("LinearAttention takes just the gates of its rule", async () => {
  const x = zeros(1, 2, 4);
  const attrs = { q_num_heads: 2, kv_num_heads: 2, update_rule: "gated" };
  const run = varying("LinearAttention", 27, [x, x, x, null, x], attrs);
  assertTensor(await run({}), x);
  await badModel(run({}, { update_rule: "linear" }), /decay/);
  await badModel(run({}, { update_rule: "gated_delta" }), /beta/);
  await badInput(run({ 3: zeros(1, 2, 2, 3) }), /input 3 has shape/);
  await badInput(run({ 4: zeros(1, 2, 3) }), /input 4 has shape/);
});

test("CausalConvWithState checks its weights and state", async () => {
  const run = varying("CausalConvWithState", 27, [zeros(1, 2, 5), zeros(2, 1, 3)]);
  assertTensor(await run({}), zeros(1, 2, 5));
  await badInput(run({ 1: zeros(3, 1, 3) }), /input 1 has shape/);
  await badInput(run({ 1: zeros(2, 1, 0) }), /may not be empty/);
  await badInput(run({ 3: zeros(1, 2, 3) }), /input 3 has shape/);
});

test("onnxruntime's CausalConvWithState takes its further attributes at their defaults", async () => {
  const run = varying("com.microsoft.CausalConvWithState", 1, [zeros(1, 2, 5), zeros(2, 1, 3)], {
    state_channels_last: -1,
    state_length: 0,
    state_update_capacity: 0,
    input_channels: 0,
    input_channel_offset: 0,
  });
  assertTensor(await run({}), zeros(1, 2, 5));
  await rejectsWith(run({}, { state_channels_last: 1 }), "UNSUPPORTED", /state_channels_last/);
  await rejectsWith(run({}, { state_length: 4 }), "UNSUPPORTED", /state_length/);
});
