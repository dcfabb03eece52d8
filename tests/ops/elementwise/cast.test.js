import assert from "node:assert/strict";
import { test } from "node:test";
import { assertTensor, f32, rejectsWith, runOp, tensor } from "../../support/index.js";

const [FLOAT, INT32, INT64, STRING, BOOL, COMPLEX64] = [1, 6, 7, 8, 9, 14];
const [INT4, FLOAT8E8M0, UINT2] = [22, 24, 25];
const cast = (x, to, opset) => runOp("Cast", { opset, inputs: [x], attrs: { to } });

test("a missing or unknown target type is refused", async () => {
  await rejectsWith(runOp("Cast", { inputs: [f32(1)] }), "INVALID_MODEL", /"to"/);
  await rejectsWith(cast(f32(1), 99), "UNSUPPORTED", /99/);
  await rejectsWith(cast(f32(1), COMPLEX64), "INVALID_INPUT", /no cast to complex64/);
});

test("opset 1 names the target type", async () => {
  assertTensor(await cast(f32([1.5]), "INT32", 1), tensor("int32", [1]));
  await rejectsWith(cast(f32([1.5]), "INT", 1), "INVALID_MODEL", /INT/);
});

test("a string that is not a number is quoted", async () => {
  for (const to of [FLOAT, INT64]) {
    await rejectsWith(cast(tensor("string", ["1", "2x"]), to), "INVALID_INPUT", /1 is "2x"/);
    await rejectsWith(cast(tensor("string", [""]), to), "INVALID_INPUT", /not a number/);
  }
});

test("floats print with the fewest digits that read back", async () => {
  const y = await cast(f32([0.1, 100, -1e-7, 1e20, NaN, -Infinity]), STRING);
  assertTensor(y, tensor("string", ["0.1", "100", "-1e-07", "1e+20", "NaN", "-INF"]));
});

test("NaN becomes 0 as an integer, and true as a bool", async () => {
  assertTensor(await cast(f32([NaN]), INT32), tensor("int32", [0]));
  assertTensor(await cast(f32([NaN, -0]), BOOL), tensor("bool", [1, 0]));
});

test("BitCast needs types of one width", async () => {
  const running = runOp("BitCast", { opset: 26, inputs: [f32(1)], attrs: { to: INT64 } });
  await rejectsWith(running, "INVALID_INPUT", /differ in width/);
});

test("floats round to integers of 4 and 2 bits, ties to even", async () => {
  const there = (values, to) => cast(f32(values), to, 25);
  const back = (x) => cast(x, INT32, 25);
  const nibbles = await there([0.5, 0.7, 1.5, 2.5, -1.7, -8.5], INT4);
  assertTensor(await back(nibbles), tensor("int32", [0, 1, 2, 2, -2, -8]));
  assertTensor(await back(await there([0.6, 1.5, 2.6], UINT2)), tensor("int32", [1, 2, 3]));
});

test("uint64 is rounded to float32 once", async () => {
  const y = await cast(tensor("uint64", [2n ** 63n + 2n ** 39n + 1n]), FLOAT);
  assert.equal(y.data[0], 2 ** 63 + 2 ** 40);
});

test("float8e8m0 tests its range before it rounds", async () => {
  const inputs = [f32([0, 0.8 * 2 ** -127, 2 ** -127, 2 ** 127, 1.2 * 2 ** 127, Infinity])];
  for (const round_mode of ["up", "down", "nearest"]) {
    const codes = async (saturate) => {
      const attrs = { to: FLOAT8E8M0, saturate, round_mode };
      return [...(await runOp("Cast", { opset: 24, inputs, attrs })).data];
    };
    assert.deepEqual(await codes(0), [255, 255, 0, 254, 255, 255]);
    assert.deepEqual(await codes(1), [0, 0, 0, 254, 254, 254]);
  }
});
