// Folding has a budget of steps. Some operators take more of them than their tensors' sizes tell.
import assert from "node:assert/strict";
import { test } from "node:test";
import { f32, i64, model, node } from "../support/index.js";
import { operatorsRun } from "./expressions.js";

/** The operators left of a node whose operands are `length` ones and some scalars. */
function leftOf(type, length, scalars, attrs) {
  const nodes = [
    node("ConstantOfShape", "shape", "ones", { value: f32([1]) }),
    node(type, ["ones", ...Array(scalars).fill("two")], "y", attrs),
  ];
  const initializers = { shape: i64([length]), two: f32(2) };
  return operatorsRun(model({ initializers, nodes, outputs: ["y"] }), {});
}

test("each operand of Max and Min costs a pass over the result", async () => {
  for (const type of ["Max", "Min"]) {
    assert.deepEqual(await leftOf(type, 2 ** 20, 2), ["Identity"]);
    assert.deepEqual(await leftOf(type, 2 ** 20, 100), [type]);
  }
});

test("the remainder of floats costs more than their quotient", async () => {
  assert.deepEqual(await leftOf("Div", 2 ** 19, 1), ["Identity"]);
  assert.deepEqual(await leftOf("Mod", 2 ** 19, 1, { fmod: 1 }), ["Mod"]);
});
