import { test } from "node:test";
import { assertTensor, f32, filled, i64, rejectsWith, runOp } from "../../support/index.js";

const signal = filled("float32", [1, 4, 1]);
const refuses = (type, inputs, message) =>
  rejectsWith(runOp(type, { inputs }), "INVALID_INPUT", message);

test("DFT checks its axis, its length and the parts of its numbers", async () => {
  await refuses("DFT", [signal, null, i64(-1)], /last axis/);
  await refuses("DFT", [signal, null, i64(3)], /axis 3/);
  await refuses("DFT", [signal, i64(0)], /dft_length is 0/);
  await refuses("DFT", [filled("float32", [1, 4, 3])], /must be 1 or 2/);
  await refuses("DFT", [f32([], [1, 0, 1])], /length 0/);
  await rejectsWith(runOp("DFT", { inputs: [signal, i64(2 ** 40)] }), "LIMIT", /1099511627776/);
});

test("DFT pads an empty signal with zeros", async () => {
  const y = await runOp("DFT", { inputs: [f32([], [0, 1]), i64(2)] });
  assertTensor(y, f32([0, 0, 0, 0], [2, 2]));
});

test("STFT checks its frames", async () => {
  await refuses("STFT", [signal, i64(0)], /frame_step is 0/);
  await refuses("STFT", [signal, i64(1), null, i64(5)], /longer than the signal/);
  await refuses("STFT", [signal, i64(1), f32([1, 1]), i64(3)], /must have shape \[3\]/);
});

test("STFT takes a real signal without its last axis", async () => {
  const y = await runOp("STFT", { inputs: [f32([[1, 2, 4]]), i64(1), null, i64(2)] });
  assertTensor(y, f32([3, 0, -1, 0, 6, 0, -2, 0], [1, 2, 2, 2]));
});

test("windows and mel filters check their sizes", async () => {
  await refuses("HannWindow", [i64(-1)], /size is -1/);
  await refuses("MelWeightMatrix", [i64(8), i64(16), i64(0), f32(0), f32(1)], /sample_rate/);
  await refuses("MelWeightMatrix", [i64(8), i64(16), i64(80), f32(0), f32(900)], /not within/);
});
