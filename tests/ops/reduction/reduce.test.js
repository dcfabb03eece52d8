import assert from "node:assert/strict";
import { test } from "node:test";
import { assertTensor, f32, filled, i64, rejectsWith, runOp } from "../../support/index.js";

const x = filled("float32", [2, 3]);

test("an axis out of range is named", async () => {
  for (const axis of [2, -3]) {
    const message = new RegExp(`axis ${axis}`);
    for (const operator of ["ReduceSum", "ReduceLogSumExp"]) {
      await rejectsWith(runOp(operator, { inputs: [x, i64([axis])] }), "INVALID_INPUT", message);
    }
    await rejectsWith(runOp("CumSum", { inputs: [x, i64(axis)] }), "INVALID_INPUT", message);
    for (const operator of ["ArgMax", "Hardmax", "LogSoftmax", "Softmax"]) {
      const attrs = { axis };
      await rejectsWith(runOp(operator, { inputs: [x], attrs }), "INVALID_INPUT", message);
    }
  }
});

test("an axis past 32 bits does not wrap into range", async () => {
  const inputs = [x, i64([2n ** 32n])];
  await rejectsWith(runOp("ReduceMax", { inputs }), "INVALID_INPUT", /axis 4294967296/);
});

test("axes are an attribute or an input, as the opset says", async () => {
  const asInput = runOp("ReduceMean", { opset: 13, inputs: [x, i64([0])] });
  await rejectsWith(asInput, "INVALID_MODEL", /axes is an attribute/);
  const asAttribute = runOp("ReduceMean", { opset: 18, inputs: [x], attrs: { axes: [0] } });
  await rejectsWith(asAttribute, "INVALID_MODEL", /no attribute "axes"/);
});

test("axes must be integers, and CumSum takes one", async () => {
  await rejectsWith(runOp("ReduceSum", { inputs: [x, f32([0])] }), "INVALID_INPUT", /float32/);
  await rejectsWith(runOp("CumSum", { inputs: [x, i64([0, 1])] }), "INVALID_INPUT", /\[2\]/);
});

test("ArgMax cannot choose among no elements", async () => {
  const inputs = [filled("float32", [0, 3])];
  await rejectsWith(runOp("ArgMax", { inputs }), "INVALID_INPUT", /no elements/);
  assertTensor(await runOp("ArgMax", { inputs, attrs: { axis: 1 } }), i64([], [0, 1]));
});

test("the mean of no integers does not divide by zero", async () => {
  assertTensor(await runOp("ReduceMean", { inputs: [i64([])] }), i64([0]));
});

test("ArgMin finds the first NaN", async () => {
  assertTensor(await runOp("ArgMin", { inputs: [f32([0, NaN, -1, NaN])] }), i64([1]));
});

test("an element that is only passed on keeps the sign of its zero", async () => {
  const zero = f32([-0]);
  for (const operator of ["ReduceSum", "ReduceMean"]) {
    const y = await runOp(operator, { inputs: [zero], attrs: { noop_with_empty_axes: 1 } });
    assert.equal(y.data[0], -0);
  }
  assert.equal((await runOp("CumSum", { inputs: [zero, i64(0)] })).data[0], -0);
});
