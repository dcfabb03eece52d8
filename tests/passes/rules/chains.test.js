import { test } from "node:test";
import { i64 } from "../../support/index.js";
import { assertBecomes, fed, input, op, weights } from "../expressions.js";

const { Add, Mul, Neg, Relu, Sigmoid, Softmax, Sub, Tanh } = op;
const x = input("2", 3, 5);

test("elementwise operators that only feed each other are one node", async () => {
  const shared = Sub(x, weights(3, 1));
  await assertBecomes(Add(Mul(Tanh(shared), Sigmoid(input(5))), shared), "Chain");
});

test("a chain ends at a value that another node needs", async () => {
  const shared = Relu(Add(x, 1));
  await assertBecomes(Mul(Softmax(shared), shared), "Chain Softmax Mul");
});

test("a long run is cut into several chains", async () => {
  let y = x;
  for (let i = 0; i < 10; i++) y = Tanh(Add(y, 0.1));
  await assertBecomes(y, "Chain Chain");
});

test("integers form no chain", async () => {
  await assertBecomes(Neg(Add(fed(i64([1, 2])), [2 ** 40])), "Add Neg");
});
