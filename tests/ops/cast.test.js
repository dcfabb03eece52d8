import { test } from "node:test";
import { assertTensor, f32, rejectsWith, runOp, tensor } from "../support/index.js";

const [FLOAT, INT32, INT64, STRING, BOOL, COMPLEX64] = [1, 6, 7, 8, 9, 14];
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
