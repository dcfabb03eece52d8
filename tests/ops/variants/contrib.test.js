// The small operators of com.microsoft.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertTensor, f32, filled, i64, runOp, tensor } from "../../support/index.js";
import { testRefusals } from "../../support/refusals.js";

const i32 = (values) => tensor("int32", values);
const floats = (...dims) => filled("float32", dims);
const given = (inputs, attrs) => ({ inputs, attrs });
const refusals = (name, rows) => testRefusals(`com.microsoft.${name}`, rows);

test("MurmurHash3 gives the hashes of scikit-learn's murmurhash3_32", async () => {
  const hash = (x, attrs) => runOp("com.microsoft.MurmurHash3", given([x], attrs));
  assertTensor(await hash(tensor("string", ["foo", ""]), { positive: 0 }), i32([-156908512, 0]));
  assertTensor(await hash(i32([3]), { seed: 42 }), tensor("uint32", [2471885347]));
});

test("Inverse gives no finite answer for a singular matrix, and spares the others", async () => {
  const x = f32([1, 2, 2, 4, 0, 2, 4, 0], [2, 2, 2]);
  const { data } = await runOp("com.microsoft.Inverse", given([x]));
  assert.ok(!data.slice(0, 4).some(Number.isFinite));
  assert.deepEqual([...data.slice(4)], [0, 0.25, 0.5, 0]);
});

refusals("Inverse", [
  ["a vector", given([floats(2)]), /square/],
  ["an oblong matrix", given([floats(2, 3)]), /square/],
]);

refusals("CDist", [
  ["rows of two lengths", given([floats(2, 3), floats(2, 4)]), /input 1 has shape/],
  ["a vector", given([floats(2, 3), floats(3)]), /rank/],
  ["integers beside floats", given([floats(1, 1), i32([[1]])]), /type/],
  [
    "an unknown metric",
    given([floats(1, 1), floats(1, 1)], { metric: "cosine" }),
    /metric/,
    "INVALID_MODEL",
  ],
]);

refusals("MurmurHash3", [["bytes", given([tensor("uint8", [1])]), /type uint8/]]);

const crop = (changes) => {
  const usual = { x: floats(1, 1, 2, 2), boxes: floats(1, 4), images: i32([0]), size: i32([2, 2]) };
  return given(Object.values({ ...usual, ...changes }));
};
refusals("CropAndResize", [
  ["an image past the batch", crop({ images: i32([1]) }), /batch index 1/],
  ["more images than boxes", crop({ images: i32([0, 0]) }), /input 2 has shape/],
  ["a box of three numbers", crop({ boxes: floats(1, 3) }), /input 1 has shape/],
  ["a size of one number", crop({ size: i32([2]) }), /height and width/],
  ["a negative size", crop({ size: i32([2, -2]) }), /height and width/],
  ["an empty image", crop({ x: floats(1, 1, 0, 2) }), /empty input/],
]);

test("CropAndResize keeps an infinite pixel out of the samples that do not read it", async () => {
  const x = f32([Infinity, 1, 2, 3], [1, 1, 2, 2]);
  const { inputs } = crop({ x, boxes: f32([[0, 0, 1, 1]]) });
  for (const mode of ["bilinear", "nearest"]) {
    assertTensor(await runOp("com.microsoft.CropAndResize", given(inputs, { mode })), x);
  }
});

refusals("UnfoldTensor", [
  ["a window longer than the axis", given([floats(3)], { size: 4 }), /does not fit/],
  ["an axis past the last", given([floats(3)], { size: 1, dim: 1 }), /axis/],
  ["a step of 0", given([floats(3)], { size: 1, step: 0 }), /step is 0/, "INVALID_MODEL"],
  ["a negative size", given([floats(3)], { size: -1 }), /size is -1/, "INVALID_MODEL"],
]);

test("UnfoldTensor takes a step of any length", async () => {
  const options = given([floats(3, 2)], { dim: 0, size: 2, step: 2n ** 63n - 1n });
  assertTensor(await runOp("com.microsoft.UnfoldTensor", options), f32([0, 2, 1, 3], [1, 2, 2]));
});

refusals("DynamicTimeWarping", [
  ["a vector", given([floats(3)]), /one matrix/],
  ["a batch", given([floats(2, 3, 3)]), /one matrix/],
]);

const once = { ngram_size: 1 };
refusals("NGramRepeatBlock", [
  ["a token past the vocabulary", given([i64([[3]]), floats(1, 3)], once), /token 3/],
  ["a negative token", given([i64([[-1]]), floats(1, 3)], once), /token -1/],
  ["scores of another batch", given([i64([[0]]), floats(2, 3)], once), /input 1 has shape/],
  [
    "a size of 0",
    given([i64([[0]]), floats(1, 3)], { ngram_size: 0 }),
    /positive/,
    "INVALID_MODEL",
  ],
]);

const draft = (start, predicted, attrs) =>
  given([i64([1, 2]), i64([1]), i64(start), i64(predicted)], attrs);
refusals("BifurcationDetector", [
  ["too few predictions", draft([0], [1, 2]), /do not fit/],
  ["a negative place", draft([-1], [1, 2, 3, 4]), /do not fit/],
  ["a place past the source", draft([3], []), /do not fit/],
  ["two places", draft([2, 2], [1]), /one value/],
  ["sizes out of order", draft([2], [1], { min_ngram_size: 4 }), /from 4 to 3/, "INVALID_MODEL"],
]);

refusals("GatedRMSNorm", [
  [
    "a scale that does not divide a row",
    given([floats(3, 4), floats(3), floats(3, 4)]),
    /multiple/,
  ],
  ["an empty scale", given([floats(4), floats(0), floats(4)]), /multiple/],
  ["a gate of another shape", given([floats(4), floats(2), floats(2)]), /input 2 has shape/],
]);

refusals("GatedAdd", [
  ["a projected gate", given(Array(4).fill(floats(1, 1))), /gate_weight/, "UNSUPPORTED"],
]);

refusals("ConvTransposeWithDynamicPads", [
  [
    "pads for other axes",
    given([floats(1, 1, 3), floats(1, 1, 2), i64([0, 0, 0, 0])]),
    /2 entries/,
  ],
  [
    "pads that leave less than nothing",
    given([floats(1, 1, 3), floats(1, 1, 2), i64([3, 2])]),
    /remove more/,
  ],
]);

refusals("ExpandDims", [["an axis past the last", given([floats(2), i32(2)]), /axis/]]);

const embedding = (ids) => {
  const weights = [[2, 4], [3, 4], null, [4], [4]].map((dims) => dims && filled("uint8", dims));
  const each = (value) => weights.map((weight) => weight && value);
  return [i32(ids), null, ...weights, null, ...each(f32(1)), ...each(tensor("uint8", 0))];
};
refusals("QEmbedLayerNormalization", [
  ["an id past the vocabulary", given(embedding([[2]])), /index 2/],
  ["more tokens than places", given(embedding([[0, 0, 0, 0]])), /broadcast/],
  ["weights without scales", given(embedding([[0]]).slice(0, 8)), /is missing/, "INVALID_MODEL"],
]);
