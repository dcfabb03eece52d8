import { test } from "node:test";
import { assertBecomes, assertLacks, input, op, positive, weights } from "../expressions.js";

const { Add, BatchNormalization, Div, Mul, Pow, Reciprocal, ReduceMean, Relu, Sqrt, Sub } = op;
const x = input("2", 5, 8);

function layerNorm({ axis = -1, varianceAxis = axis, power = 2 } = {}) {
  const centred = Sub(x, ReduceMean(x, [axis]));
  return Div(centred, Sqrt(Add(ReduceMean(Pow(centred, power), [varianceAxis]), 1e-5)));
}

test("layer normalization takes in its scale and shift", async () => {
  await assertBecomes(Add(Mul(layerNorm(), weights(8)), weights(8)), "LayerNormalization");
});

test("layer normalization is found as TensorFlow spells it", async () => {
  const mean = ReduceMean(x, [2]);
  const centred = Sub(x, mean);
  const deviation = Sqrt(Add(ReduceMean(Mul(centred, centred), [2]), 1e-3));
  const scale = Mul(Reciprocal(deviation), weights(8));
  await assertBecomes(Add(Mul(x, scale), Sub(weights(8), Mul(mean, scale))), "LayerNormalization");
});

test("layer normalization along another axis is transposed to the last", async () => {
  const y = Mul(layerNorm({ axis: 1 }), weights(5, 1));
  await assertBecomes(y, "Transpose LayerNormalization Transpose");
});

test("two different axes, or another power, make no layer normalization", async () => {
  await assertLacks(layerNorm({ varianceAxis: 1 }), "LayerNormalization");
  await assertLacks(layerNorm({ power: 4 }), "LayerNormalization");
});

test("a scale along another axis stays outside", async () => {
  await assertBecomes(Mul(layerNorm(), weights(5, 1)), "LayerNormalization Mul");
});

test("RMS normalization takes in its scale, but has no shift", async () => {
  const normal = Mul(x, Div(1, Sqrt(Add(ReduceMean(Pow(x, 2), [-1]), 1e-6))));
  await assertBecomes(Mul(weights(8), normal), "RMSNormalization");
  await assertBecomes(Add(normal, weights(8)), "RMSNormalization Add");
});

test("batch normalization joins the elementwise operators after it", async () => {
  const y = BatchNormalization(x, weights(5), weights(5), weights(5), positive(5));
  await assertBecomes(Relu(y), "Chain");
});

test("batch normalization stays while it trains", async () => {
  const statistics = [weights(5), weights(5), weights(5), positive(5)];
  const [y] = BatchNormalization(x, ...statistics, { training_mode: 1, outputs: 3 });
  await assertBecomes(y, "BatchNormalization");
});

test("group normalization is found as PyTorch spells it", async () => {
  const picture = input("2", 6, "3", "4");
  const grouped = (target, shape = op.Shape(picture)) => {
    const vectors = [weights(target[1]), weights(target[1])];
    return op.Reshape(op.InstanceNormalization(op.Reshape(picture, target), ...vectors), shape);
  };
  await assertBecomes(grouped([0, 2, -1]), "GroupNormalization");
  await assertLacks(grouped([0, 4, -1]), "GroupNormalization");
  await assertLacks(grouped([1, 2, -1]), "GroupNormalization");
  await assertLacks(grouped([0, 2, -1], [2, 6, 4, 3]), "GroupNormalization");
});
