// Seeded graphs of the operators that rules look for, with the optimizer off and on.
import { test } from "node:test";
import { f32, i64, seeded } from "../support/index.js";
import { evaluate, fed, input, op, positive, weights } from "./expressions.js";

const GRAPHS = Number(process.env.ONNXLET_GRAPHS ?? 250);
const product = (dims) => dims.reduce((a, b) => a * b, 1);

/** Each step makes `[value, dims]` of those of an earlier one, or nothing if the rank is wrong. */
function stepsFor(random, values) {
  const axisOf = (dims) => random.int(0, dims.length - 1);
  const signed = (axis, dims) => axis - random.int(0, 1) * dims.length;
  const partOf = (dims) => dims.slice(random.int(0, dims.length)).map((d) => random.pick([1, d]));
  const alike = (dims) => random.pick(values.filter(([, other]) => `${other}` === `${dims}`))[0];
  const either = (a, b) =>
    random.pick([
      [a, b],
      [b, a],
    ]);
  const convolve = (x, dims) => {
    if (dims.length < 3 || dims.length > 4) return;
    const [batch, channels, ...sizes] = dims;
    const group = random.pick([1, 1, channels]);
    const outputs = group === 1 ? random.pick([channels, 3]) : channels;
    const kernel = sizes.map(() => random.pick([1, 3]));
    const pads = [...kernel, ...kernel].map((size) => size >> 1);
    const isTransposed = random.int(0, 4) === 0;
    const shape = isTransposed ? [channels, outputs / group] : [outputs, channels / group];
    const w = op.Div(weights(...shape, ...kernel), Math.sqrt(channels * product(kernel)));
    const type = isTransposed ? "ConvTranspose" : "Conv";
    const y = op[type](x, w, random.pick([null, weights(outputs)]), { group, pads });
    return [y, [batch, outputs, ...sizes]];
  };
  return [
    convolve,
    convolve,
    convolve,
    (x, dims) => [op[random.pick(["Relu", "Tanh", "Neg", "HardSwish", "Identity"])](x), dims],
    (x, dims) => [op.Mul(x, op.Sigmoid(x)), dims],
    (x, dims) => [
      op[random.pick(["Add", "Mul", "Sub"])](...either(x, weights(...partOf(dims)))),
      dims,
    ],
    (x, dims) => [op.Div(x, positive(...partOf(dims))), dims],
    (x, dims) => [op[random.pick(["Add", "Max"])](...either(x, input(...partOf(dims)))), dims],
    (x, dims) => [op[random.pick(["Add", "Add", "Mul"])](x, alike(dims)), dims],
    (x, dims) => [op.Softmax(x, { axis: signed(axisOf(dims), dims) }), dims],
    (x, dims) => [op.MatMul(x, weights(dims.at(-1), 4)), dims.with(-1, 4)],
    (x, dims) => [op.Reshape(op.Flatten(x, { axis: axisOf(dims) }), op.Shape(alike(dims))), dims],
    (x, dims) => {
      if (dims.length < 2) return;
      const vectors = [weights, weights, weights, positive].map((make) => make(dims[1]));
      return [op.BatchNormalization(x, ...vectors), dims];
    },
    (x, dims) => [op.Reshape(x, fed(i64(dims), random.pick([[dims.length], ["?"]]))), dims],
    (x, dims) => [op.Add(op.Mul(op.HardSwish(x), 0.7), -0.3), dims],
    (x, dims) => [op[random.pick(["Max", "Min"])](x, random.pick([0, 0.5])), dims],
    (x, dims) => [op.Where(op.Less(input(...partOf(dims)), 0), x, alike(dims)), dims],
    (x, dims) => [op.Add(x, op.Expand(input(...partOf(dims)), op.Shape(alike(dims)))), dims],
    (x, dims) => {
      const axes = [signed(axisOf(dims), dims)];
      const centred = random.pick([x, op.Sub(x, op.ReduceMean(x, axes))]);
      const variance = op.ReduceMean(op.Pow(centred, 2), axes);
      return [op.Div(centred, op.Sqrt(op.Add(variance, 0.5))), dims];
    },
    (x, dims) => {
      if (dims.length < 2) return;
      const perm = [...dims.keys()].toSpliced(-2, 2, dims.length - 1, dims.length - 2);
      const scores = op.Div(op.MatMul(x, op.Transpose(alike(dims), { perm })), 8);
      const masked = op.Add(scores, input(...partOf(dims.with(-1, dims.at(-2)))));
      return [op.MatMul(op.Softmax(random.pick([scores, masked])), alike(dims)), dims];
    },
    (x, dims) => {
      if (dims.length < 3 || dims.length > 4) return;
      const kernel = dims.slice(2).map((dim) => Math.min(dim, random.int(1, 3)));
      const type = random.pick(["MaxPool", "AveragePool"]);
      const y = op[type](x, { kernel_shape: kernel, strides: kernel });
      return [y, dims.map((dim, axis) => Math.floor(dim / (kernel[axis - 2] ?? 1)))];
    },
    (x, dims) => {
      const axis = axisOf(dims);
      const size = op.Gather(op.Shape(x), i64(axis));
      const branches = { then_branch: op.Neg(x), else_branch: op.Softmax(alike(dims), { axis }) };
      return [op.If(op.Equal(size, i64(2)), branches), dims];
    },
    (x, dims) => {
      const perm = [];
      for (const axis of dims.keys()) perm.splice(random.int(0, axis), 0, axis);
      return [op.Transpose(x, { perm }), perm.map((axis) => dims[axis])];
    },
    (x, dims) => {
      const axis = axisOf(dims);
      const y = op.Concat(x, alike(dims), { axis: signed(axis, dims) });
      return [y, dims.with(axis, 2 * dims[axis])];
    },
    (x, dims) => {
      const axis = axisOf(dims);
      if (dims[axis] < 2) return;
      const [, rest] = op.Split(x, [1, dims[axis] - 1], { axis, outputs: 2 });
      const y = random.pick([rest, op.Slice(x, [1], [99], [signed(axis, dims)])]);
      return [y, dims.with(axis, dims[axis] - 1)];
    },
    (x, dims) => {
      const pads = [...dims, ...dims].map((_, i) => random.int(0, i % dims.length > 1 ? 1 : 0));
      const y = op.Pad(x, pads, random.pick([null, 0, 1]));
      return [y, dims.map((dim, axis) => dim + pads[axis] + pads[axis + dims.length])];
    },
    (x, dims) => {
      const scales = dims.map((_, axis) => random.int(1, axis > 1 ? 2 : 1));
      const y = op.Resize(x, null, f32(scales), { mode: random.pick(["nearest", "linear"]) });
      return [y, dims.map((dim, axis) => dim * scales[axis])];
    },
    (x, dims) => {
      if (dims.length < 3) return;
      return [op.GlobalAveragePool(x), dims.map((dim, axis) => (axis < 2 ? dim : 1))];
    },
    (x, dims) => {
      if (dims.length < 2) return;
      const axis = axisOf(dims);
      if (random.int(0, 1)) return [op.ReduceMax(x, [signed(axis, dims)]), dims.with(axis, 1)];
      const mean = op.ReduceMean(x, [axis], { keepdims: 0 });
      const y = dims[axis] === 1 ? op.Squeeze(x, [axis]) : op.Gather(x, i64(-1), { axis });
      return [random.pick([mean, y]), dims.toSpliced(axis, 1)];
    },
    (x, dims) => {
      const axis = random.int(0, dims.length);
      return [op.Unsqueeze(x, [axis]), dims.toSpliced(axis, 0, 1)];
    },
    (x, dims) => {
      const axis = axisOf(dims);
      const joined = dims.slice(axis, axis + random.int(1, 3));
      const count = product(joined);
      const parts = count % 2 === 0 ? random.pick([[count], [2, count / 2]]) : [count];
      const shape = dims.toSpliced(axis, joined.length, ...parts);
      const target = shape.map((dim, i) => (i < axis ? random.pick([0, dim]) : dim));
      return [op.Reshape(x, random.pick([target, target.with(axis, -1)])), shape];
    },
  ];
}

function randomGraph(random) {
  const dims = Array.from({ length: random.int(3, 4) }, () => random.int(1, 4));
  const values = [[input(...dims.map((dim) => random.pick([dim, dim, String(dim)]))), dims]];
  const steps = stepsFor(random, values);
  while (values.length < 14) {
    const next = random.pick(steps)(
      ...random.pick([...values.slice(-3), ...Array(6).fill(values.at(-1))]),
    );
    if (next && next[1].length <= 5 && product(next[1]) <= 2000) values.push(next);
  }
  const [other, measured] = [0, 1].map(() => random.pick(values.slice(1))[0]);
  return [values.at(-1)[0], other, op.Shape(measured)];
}

test("random graphs give the same results with the optimizer off and on", async () => {
  const tolerance = { rtol: 1e-4, atol: 2e-5, arithmetic: true };
  for (let seed = 0; seed < GRAPHS; seed++) {
    await evaluate(randomGraph(seeded(seed)), { tolerance }).catch((cause) => {
      throw new Error(`the graph of seed ${seed}: ${cause.message}`, { cause });
    });
  }
});
