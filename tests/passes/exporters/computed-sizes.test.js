import assert from "node:assert/strict";
import { test } from "node:test";
import { i64 } from "../../support/index.js";
import { evaluate, fed, input, op, operatorsOf, weights } from "../expressions.js";

const { Concat, Gather, Gemm, Relu, Reshape, Shape, Transpose } = op;
const size = (x, axis) => Gather(Shape(x), [axis]);
const list = (...parts) => Concat(...parts, { axis: 0 });
const dimsOf = async (result) => (await evaluate(result, { opset: 13 }))[0].dims;

test("a size that is taken from a Shape is meant as it is, even where it is 0", async () => {
  for (const [batch, length] of [
    [0, 0],
    [2, 0],
    [0, 3],
    [2, 3],
  ]) {
    const x = input(`${batch}`, `${length}`, 4);
    const rows = Gemm(Reshape(x, [-1, 4]), weights(4, 5));
    const y = Reshape(rows, list(size(x, 0), size(x, 1), [5]));
    assert.deepEqual(await dimsOf(y), [batch, length, 5]);
    assert.deepEqual(await operatorsOf(y, { opset: 13 }), ["MatMul"]);
  }
});

test("that holds where a Transpose passes through the Reshape", async () => {
  const x = input("0", "0", "3", 4);
  const y = Reshape(Transpose(x, { perm: [0, 3, 1, 2] }), list(size(x, 1), [4], size(x, 2), [-1]));
  assert.deepEqual(await dimsOf(Relu(y)), [0, 4, 3, 0]);
});

test("a 0 that the graph writes, or that is fed, still copies a size", async () => {
  const x = input("2", "6");
  assert.deepEqual(await dimsOf(Reshape(x, list([0], size(x, 1), [1]))), [2, 6, 1]);
  assert.deepEqual(await dimsOf(Reshape(x, list(fed(i64([0])), size(x, 1)))), [2, 6]);
});
