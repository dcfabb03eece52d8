// The check that the model tests and the benchmark rely on must be able to fail.
import assert from "node:assert/strict";
import { test } from "node:test";
import { checkOutputs } from "../../tools/models/agreement.js";
import { seeded } from "../support/random.js";

const floats = (values, dims = [1, values.length]) => ({ type: "float32", dims, data: values });
const check = (model, actual, expected) => () =>
  checkOutputs(model, { y: actual }, { y: expected });

test("a float output may be off by a thousandth of its largest value, and no more", () => {
  assert.doesNotThrow(check("minilm", floats([-10, 0.009]), floats([-10, 0])));
  assert.throws(check("minilm", floats([-10, 0.011]), floats([-10, 0])), /is off by/);
});

test("NaN never agrees", () => {
  for (const model of ["minilm", "minilm-int8"]) {
    assert.throws(check(model, floats([Number.NaN, 1]), floats([1, 1])), /NaN/);
  }
});

test("a missing output or another shape does not agree", () => {
  assert.throws(check("minilm", undefined, floats([1])), /is missing/);
  assert.throws(check("minilm", floats([1, 2], [2, 1]), floats([1, 2])), /\[2,1\], not/);
});

const ROUNDED = ["minilm-int8", "minilm-fp16", "minilm-q4", "minilm-q4f16", "resnet18-int8"];

for (const model of ["minilm", ...ROUNDED]) {
  test(`${model} refuses scaled, shifted, permuted and partly NaN outputs`, () => {
    const expected = seeded(1).floats([2, 8, 64], -1, 1);
    const changed = (change) =>
      check(model, { ...expected, data: expected.data.map(change) }, expected);
    assert.doesNotThrow(changed((x) => x * 1.0005));
    const wrongs = [
      (x) => x * 1000,
      (x) => x * 1.2,
      (x) => x + 0.1,
      (x, i) => (i < 128 ? expected.data[i ^ 64] : x),
      (x, i) => (i === 700 ? Number.NaN : x),
    ];
    for (const wrong of wrongs) assert.throws(changed(wrong), /output "y"/, String(wrong));
  });
}

test("speech may differ in phase, but not in loudness, timbre or order, and has no NaN", () => {
  const speech = ({ phase = 0, gain = 1, overtone = 0.3, length = 24_000 } = {}) => {
    const noise = seeded(1).floats([length], -0.01, 0.01).data;
    const tone = (i) => Math.sin(i / 10 + phase) + overtone * Math.sin(i / 2 + 2 * phase);
    return floats(noise.map((x, i) => gain * (x + (i / length) * tone(i))));
  };
  const refuses = (actual, message) => assert.throws(check("kokoro", actual, speech()), message);
  assert.doesNotThrow(check("kokoro", speech({ phase: 1, length: 24_200 }), speech()));
  refuses(speech({ gain: 0.8 }), /as loud/);
  refuses(speech({ overtone: 0.1 }), /dB/);
  refuses(speech({ length: 12_000 }), /samples/);
  refuses(floats(speech().data.reverse()), /rises and falls/);
  refuses(floats(speech().data.fill(Number.NaN, 5, 6)), /NaN/);
});

test("labels are compared exactly, and maps by key and value", () => {
  const labels = (label) => ({ type: "int64", dims: [1], data: [label] });
  assert.throws(check("xgboost", labels(100001n), labels(100000n)), /has 100001/);
  const maps = (entries) => [new Map(Object.entries(entries))];
  const expected = maps({ a: 0.25, b: 0.75 });
  assert.doesNotThrow(check("sklearn-forest", maps({ b: 0.75, a: 0.25 }), expected));
  assert.throws(check("sklearn-forest", maps({ a: 0.75, b: 0.25 }), expected), /is off by/);
  assert.throws(check("sklearn-forest", maps({ a: 0.25, c: 0.75 }), expected), /a,c/);
});
