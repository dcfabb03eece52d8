import assert from "node:assert/strict";
import { test } from "node:test";
import { assertTensor, EXACT, f32, filled, i64, tensor } from "../../support/index.js";
import { evaluate, fed, op, operatorsOf } from "../expressions.js";

const { Add, Cast, Concat, Div, Equal, Floor, Gather, If, MatMul, Mul, Relu, Reshape, Shape } = op;
const [FLOAT, INT32, FLOAT16] = [1, 6, 10];
const half = (values) => tensor("float16", values);
/** Few enough digits that no sum or product here is rounded. */
const halves = (...dims) => filled("float16", dims, (index) => (index % 3) - 1);

async function assertOperators(results, expected) {
  await evaluate(results);
  assert.equal((await operatorsOf(results)).join(" "), expected);
}

test("casts stand only at the ends, and fusions apply between them", async () => {
  for (const type of ["float16", "bfloat16"]) {
    const values = (...dims) => filled(type, dims, (index) => (index % 3) - 1);
    const hidden = Relu(Add(MatMul(fed(values(2, 8)), values(8, 70)), values(70)));
    await assertOperators(MatMul(hidden, values(70, 2)), "Cast MatMul MatMul Cast");
  }
});

test("shapes are read and changed without a cast", async () => {
  const y = Relu(fed(halves(2, 3), ["rows", "columns"]));
  const operators = await operatorsOf(Add(Reshape(y, Shape(y)), y));
  assert.equal(operators.filter((name) => name === "Cast").length, 2);
});

test("a constant that is cast like a result does not narrow it", async () => {
  const y = Relu(fed(halves(2, 3)));
  await assertOperators(op.Softmax(op.Max(y, op.CastLike(0.5, y))), "Cast Clip Softmax Cast");
});

test("an embedding table is gathered from before it is widened", async () => {
  await assertOperators(Relu(Gather(halves(400, 4), fed(i64([7])))), "Gather Cast Relu Cast");
});

test("a cache grows in its own type", async () => {
  const present = Concat(fed(halves(5, 4)), Relu(fed(halves(1, 4))), { axis: 0 });
  await assertOperators(present, "Cast Relu Cast Concat");
});

test("a Cast to float16 and back rounds and overflows, also around a move", async () => {
  const narrow = Cast(fed(f32([2049, 1e5, 1e-8])), { to: FLOAT16 });
  for (const moved of [narrow, Reshape(narrow, [3, 1])]) {
    const [y] = await evaluate(Reshape(Cast(moved, { to: FLOAT }), [3]));
    assertTensor(y, f32([2048, Infinity, 0]), EXACT);
  }
});

test("a Cast to float16 before arithmetic does not overflow, as in a converted model", async () => {
  for (const x of [f32([1e5]), i64([100_000])]) {
    const [y] = await evaluate(Mul(Reshape(Cast(fed(x), { to: FLOAT16 }), [1]), half([0.01])));
    assertTensor(y, half([1000]), EXACT);
  }
});

test("nothing overflows between two operators, with the optimizer off too", async () => {
  const x = fed(half([1000]));
  assertTensor((await evaluate(Mul(Mul(x, x), half([2 ** -10]))))[0], half([976.5]), EXACT);
});

test("comparisons, Floor and casts to integers see rounded numbers", async () => {
  // In float32 the sum is just under 3.
  const three = Add(fed(half([3])), half([-(2 ** -12)]));
  const third = Div(fed(half([1])), half([3]));
  const results = [Floor(three), Cast(three, { to: INT32 }), Equal(third, half([0.333251953125]))];
  const [floor, whole, isEqual] = await evaluate(results);
  assertTensor(floor, half([3]));
  assertTensor(whole, tensor("int32", [3]));
  assertTensor(isEqual, tensor("bool", [1]));
});

test("branches take and give halves, and may share a weight", async () => {
  const [x, weights] = [Relu(fed(halves(2, 30))), halves(30, 30)];
  const branches = { then_branch: MatMul(x, weights), else_branch: MatMul(Mul(x, x), weights) };
  for (const condition of [true, false]) {
    await evaluate(Relu(If(fed(tensor("bool", condition)), branches)));
  }
});

test("operands of different float types are still refused", async () => {
  await assert.rejects(evaluate(Add(fed(half([1])), fed(f32([1])))), /same type/);
});

test("a skip normalization rounds nothing between two products", async () => {
  const x = fed(halves(1, 2, 8));
  const normalize = op["com.microsoft.SkipSimplifiedLayerNormalization"];
  const [y, , , sum] = normalize(MatMul(x, halves(8, 8)), x, halves(8), { outputs: 4 });
  const operators = await operatorsOf(Add(MatMul(y, halves(8, 8)), sum));
  assert.equal(operators.join(" "), "Cast MatMul SimplifiedLayerNormalization MatMul Cast");
});
