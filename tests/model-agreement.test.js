// The check that the model tests and the benchmark rely on must be able to fail.
import assert from "node:assert/strict";
import { test } from "node:test";
import { checkOutputs } from "../tools/models/agreement.js";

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

test("a quantized model's cosine holds for each item of a batch", () => {
  const expected = floats([100, 0, 1, 0], [2, 2]);
  assert.doesNotThrow(check("minilm-int8", floats([100, 5, 1, 0.05], [2, 2]), expected));
  assert.throws(check("minilm-int8", floats([100, 0, 1, 0.2], [2, 2]), expected), /item 1/);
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
