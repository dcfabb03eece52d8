import { test } from "node:test";
import { assertTensor, f32, i64, rejectsWith, runOp, tensor } from "../../support/index.js";

const x = f32([1, -2]);

test("an element type that the function does not take is named", async () => {
  await rejectsWith(runOp("Exp", { inputs: [i64([1])] }), "INVALID_INPUT", /int64/);
  await rejectsWith(runOp("Not", { inputs: [x] }), "INVALID_INPUT", /float32/);
  await rejectsWith(runOp("Abs", { inputs: [tensor("string", ["a"])] }), "INVALID_INPUT", /string/);
});

test("Gelu refuses an unknown approximation", async () => {
  const attrs = { approximate: "sigmoid" };
  await rejectsWith(runOp("Gelu", { inputs: [x], attrs }), "INVALID_MODEL", /sigmoid/);
});

test("Clip's bounds are single numbers of the input's type", async () => {
  await rejectsWith(runOp("Clip", { inputs: [x, x] }), "INVALID_INPUT", /\[2\]/);
  await rejectsWith(runOp("Clip", { inputs: [x, null, i64(1)] }), "INVALID_INPUT", /same type/);
});

test("Clip's bounds are attributes before opset 11, and inputs from then on", async () => {
  const attrs = { min: 0.5 };
  await rejectsWith(runOp("Clip", { opset: 11, inputs: [x], attrs }), "INVALID_MODEL", /"min"/);
  await rejectsWith(runOp("Clip", { opset: 6, inputs: [x, f32(0)] }), "INVALID_MODEL", /input/);
});

test("int64 keeps all of its digits", async () => {
  const long = 2n ** 60n + 1n;
  assertTensor(await runOp("Abs", { inputs: [i64([-long])] }), i64([long]));
  const inputs = [i64([long - 1n, long + 1n]), null, i64(long)];
  assertTensor(await runOp("Clip", { inputs }), i64([long - 1n, long]));
});

test("BiasGelu refuses a bias of another length", async () => {
  const inputs = [x, f32([1, 2, 3])];
  await rejectsWith(runOp("com.microsoft.BiasGelu", { inputs }), "INVALID_INPUT", /broadcast/);
});

test("a bound of Clip that is NaN or left out bounds nothing", async () => {
  for (const type of ["float32", "float64"]) {
    const [ends, zero, nan] = [[-Infinity, Infinity], 0, NaN].map((each) => tensor(type, each));
    for (const none of [nan, null]) {
      assertTensor(
        await runOp("Clip", { inputs: [ends, none, zero] }),
        tensor(type, [-Infinity, 0]),
      );
      assertTensor(
        await runOp("Clip", { inputs: [ends, zero, none] }),
        tensor(type, [0, Infinity]),
      );
    }
  }
});

test("Acosh gives NaN for every negative number", async () => {
  const values = Array.from({ length: 200 }, (_, i) => -(1.1 ** i));
  const y = await runOp("Acosh", { inputs: [f32(values)] });
  assertTensor(y, f32(values.map(() => Number.NaN)));
});
