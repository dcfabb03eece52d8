import { test } from "node:test";
import { assertTensor, f32, filled, rejectsWith, runOp, tensor } from "../../support/index.js";

const ones = (...dims) => filled("float32", dims, () => 1);
const x = ones(1, 4, 3);

test("scales and biases need one element for each channel", async () => {
  const [right, wrong] = [ones(4), ones(3)];
  for (const [operator, operands, attrs] of [
    ["BatchNormalization", [right, right, right, wrong]],
    ["InstanceNormalization", [wrong, right]],
    ["GroupNormalization", [right, wrong], { num_groups: 2 }],
  ]) {
    const running = runOp(operator, { inputs: [x, ...operands], attrs });
    await rejectsWith(running, "INVALID_INPUT", /has shape \[3\], but must have shape \[4\]/);
  }
});

test("groups must divide the channels", async () => {
  const run = (num_groups) =>
    runOp("GroupNormalization", { inputs: [x, ones(4), ones(4)], attrs: { num_groups } });
  await rejectsWith(run(3), "INVALID_INPUT", /4 channels do not make 3 groups/);
  await rejectsWith(run(0), "INVALID_MODEL", /num_groups is 0/);
});

test("BatchNormalization gives statistics only in training", async () => {
  const inputs = [x, ...Array(4).fill(ones(4))];
  const running = runOp("BatchNormalization", { inputs, outputs: 3 });
  await rejectsWith(running, "INVALID_MODEL", /outside training/);
});

test("a layer's axis and scale must fit its input", async () => {
  for (const operator of ["LayerNormalization", "RMSNormalization"]) {
    const run = (scale, attrs) => runOp(operator, { opset: 23, inputs: [x, scale], attrs });
    await rejectsWith(run(ones(3), { axis: 3 }), "INVALID_INPUT", /axis 3/);
    await rejectsWith(run(ones(4)), "INVALID_INPUT", /broadcast/);
    await rejectsWith(run(ones(3), { stash_type: 7 }), "INVALID_MODEL", /stash_type/);
  }
});

test("impossible sizes, norms and ranks are refused", async () => {
  const lrn = (input, size) => runOp("LRN", { inputs: [input], attrs: { size } });
  await rejectsWith(lrn(x, 0), "INVALID_MODEL", /size is 0/);
  await rejectsWith(lrn(ones(4), 3), "INVALID_INPUT", /rank/);
  const attrs = { p: 3 };
  await rejectsWith(runOp("LpNormalization", { inputs: [x], attrs }), "INVALID_MODEL", /p is 3/);
  await rejectsWith(runOp("MeanVarianceNormalization", { inputs: [x] }), "INVALID_INPUT", /axis 3/);
});

test("SkipLayerNormalization refuses a skip of another shape", async () => {
  const inputs = [x, ones(1, 2, 3), ones(3)];
  const running = runOp("com.microsoft.SkipLayerNormalization", { inputs });
  await rejectsWith(running, "INVALID_INPUT", /broadcast/);
});

test("EmbedLayerNormalization refuses a token that its table lacks", async () => {
  const run = (ids, segmentIds = null) =>
    runOp("com.microsoft.EmbedLayerNormalization", {
      inputs: [tensor("int32", [ids]), segmentIds, ones(5, 3), ones(2, 3), null, ones(3), ones(3)],
    });
  await rejectsWith(run([0, 5]), "INVALID_INPUT", /index 5/);
  await rejectsWith(run([0, 1], tensor("int32", [[0, 0]])), "INVALID_MODEL", /given together/);
});

test("BatchNormalization takes operands by channel although it is not spatial", async () => {
  const inputs = [filled("float32", [1, 2, 2]), f32([1, 2]), f32([0, 1]), f32([0, 0]), ones(2)];
  const attrs = { spatial: 0, epsilon: 3 };
  for (const opset of [6, 7]) {
    const y = await runOp("BatchNormalization", { opset, inputs, attrs });
    assertTensor(
      y,
      f32([
        [
          [0, 0.5],
          [3, 4],
        ],
      ]),
    );
  }
});

test("a stash_type of float64 holds squares that float32 cannot", async () => {
  const large = f32([[[1e20, -1e20]]]);
  for (const [operator, operands, attrs] of [
    ["LayerNormalization", [ones(2)]],
    ["RMSNormalization", [ones(2)]],
    ["GroupNormalization", [ones(1), f32([0])], { num_groups: 1 }],
  ]) {
    const y = await runOp(operator, {
      opset: 23,
      inputs: [large, ...operands],
      attrs: { ...attrs, stash_type: 11 },
    });
    assertTensor(y, f32([[[1, -1]]]));
  }
});

test("a large constant normalizes to zeros, although its sum is rounded", async () => {
  const [flat, zeros] = [1234.1, 0].map((value) => filled("float32", [1, 1, 768], () => value));
  for (const [operator, operands, attrs] of [
    ["LayerNormalization", [ones(768)]],
    ["LayerNormalization", [ones(1)]],
    ["InstanceNormalization", [ones(1), f32([0])]],
    ["MeanVarianceNormalization", [], { axes: [2] }],
  ]) {
    assertTensor(await runOp(operator, { inputs: [flat, ...operands], attrs }), zeros);
  }
});

test("the skip normalizations add halves in float32", async () => {
  const large = tensor("float16", [[[60000, -60000]]]);
  const inputs = [large, large, tensor("float16", [2, 3])];
  for (const name of ["SkipLayerNormalization", "SkipSimplifiedLayerNormalization"]) {
    assertTensor(await runOp(`com.microsoft.${name}`, { inputs }), tensor("float16", [[[2, -3]]]));
  }
});
