// Tensors of 16 MB and more: they go back to the heap, and a Concat of them is not made.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { folderWith, inFreshProcess } from "../api/surroundings.js";
import {
  ARITHMETIC,
  assertTensor,
  f32,
  i64,
  model,
  node,
  runOnce,
  seeded,
} from "../support/index.js";
import { library } from "../support/library.js";

const random = seeded(7);
const NOISE = random.floats([10_007]).data;

function picture(...dims) {
  const data = new Float32Array(dims.reduce((a, b) => a * b));
  const start = random.int(0, NOISE.length);
  for (let i = 0; i < data.length; i++) data[i] = NOISE[(start + i) % NOISE.length];
  return new library.Tensor(data, dims);
}

const ones = (rank) => Array(rank).fill(1);

/** Convolutions make parts with these channels, whose Concat `readers` find as "joined". */
function joining(channels, rank, readers, initializers) {
  const parts = channels.map((_, i) => `part${i}`);
  const weights = channels.map((count, i) => [`w${i}`, random.floats([count, 2, ...ones(rank)])]);
  return model({
    inputs: { x: { type: "float32", dims: ["n", 2, ...["a", "b", "c"].slice(0, rank)] } },
    initializers: { ...Object.fromEntries(weights), ...initializers },
    nodes: [
      ...parts.map((part, i) => node("Conv", ["x", `w${i}`], part)),
      node("Concat", parts, "joined", { axis: 1 }),
      ...readers,
    ],
    outputs: ["y"],
  });
}

/** With the optimizer off, the channels come first, and a Concat is always made. */
async function assertSameInParts(bytes, ...inputs) {
  const session = await library.InferenceSession.create(bytes);
  for (const x of inputs) {
    const { outputs, nodes } = await session.profile({ x });
    const { outputShapes, kernel } = nodes.find(({ op }) => op === "Concat");
    const isLarge = outputShapes[0].reduce((a, b) => a * b) >= 2 ** 22;
    assert.equal(isLarge, x === inputs[0]);
    assert.equal(kernel, isLarge ? "with its reader" : "");
    const { y } = await runOnce(bytes, { x }, { graphOptimizationLevel: "disabled" });
    assertTensor(outputs.y, y, ARITHMETIC);
  }
  await session.release();
}

const SAME = { pads: [1, 1, 1, 1] };
for (const [name, size, channels, filter, attributes] of [
  ["over its first part", [1, 517, 511], [8, 8], [8, 16, 3, 3], SAME],
  ["over its last part of three", [2, 301, 450], [5, 7, 4], [4, 16, 3, 3], SAME],
  ["without padding", [1, 513, 515], [9, 7], [3, 16, 3, 3], {}],
  ["with strides", [1, 523, 505], [8, 8], [8, 16, 3, 2], { strides: [3, 2], pads: [2, 0, 1, 1] }],
  ["that skips rows", [1, 523, 505], [8, 8], [8, 16, 1, 1], { strides: [5, 1] }],
  [
    "with dilations",
    [1, 530, 500],
    [12, 4],
    [4, 16, 3, 1],
    { dilations: [25, 1], pads: [25, 0, 25, 0] },
  ],
  ["padded at the top alone", [1, 530, 500], [4, 12], [4, 16, 4, 1], { pads: [3, 0, 0, 0] }],
  ["with bands of padding", [1, 130, 2020], [8, 8], [2, 16, 2, 1], { pads: [50, 0, 50, 0] }],
  ["in groups", [1, 517, 511], [4, 12], [4, 8, 3, 3], { ...SAME, group: 2 }],
  ["that is depthwise", [1, 517, 511], [4, 12], [16, 1, 3, 3], { ...SAME, group: 16 }],
  ["that needs the whole", [1, 517, 511], [4, 12], [32, 1, 1, 1], { group: 16 }],
  ["of many small pictures", [1171, 15, 15], [8, 8], [8, 16, 3, 3], SAME],
  ["of a signal", [2, 140_001], [8, 8], [8, 16, 5], { pads: [2, 2] }],
  ["of a volume", [1, 67, 64, 63], [14, 2], [2, 16, 3, 1, 3], { pads: [1, 0, 1, 1, 0, 1] }],
]) {
  test(`a convolution ${name} reads a large Concat's parts`, async () => {
    const [batch, ...extent] = size;
    const initializers = {
      w: random.floats(filter),
      b: random.floats([filter[0]]),
      axes: i64([1]),
    };
    const readers = [
      node("Conv", "joined, w, b", "z", attributes),
      node("ReduceL1", "z, axes", "y"),
    ];
    const bytes = joining(channels, extent.length, readers, initializers);
    await assertSameInParts(
      bytes,
      picture(batch, 2, ...extent),
      picture(1, 2, ...extent.map(() => 9)),
    );
  });
}

test("a part is not overwritten while another node needs it", async () => {
  const initializers = { w: random.floats([8, 16, 3, 3]), v: random.floats([8, 16, 1, 1]) };
  const readers = [
    node("Conv", "joined, w", "p", SAME),
    node("Relu", "p", "q"),
    node("Conv", "joined, v", "r"),
    node("Add", "r, q", "s"),
    node("Mul", "s, part0", "y"),
  ];
  await assertSameInParts(joining([8, 8], 2, readers, initializers), picture(1, 2, 517, 511));
});

/** A U-Net of two levels, whose first has 16 channels. `enlarge` makes "up" of "low". */
function uNet(enlarge, upChannels, skip = "skip") {
  const filter = (outputs, inputs, side = 3) => random.floats([outputs, inputs, side, side]);
  return model({
    inputs: { x: "float32[1,1,h,w]" },
    initializers: {
      first: filter(16, 1),
      down: filter(32, 16, 1),
      spread: filter(32, 16, 2),
      merge: filter(16, 16 + upChannels, 1),
      head: filter(1, 16, 1),
      scales: f32([1, 1, 2, 2]),
      starts: i64([0, 0]),
      ends: i64([-2, -2]),
      axes: i64([2, 3]),
    },
    nodes: [
      node("Conv", "x, first", "skip", SAME),
      node("MaxPool", "skip", "pooled", { kernel_shape: [2, 2], strides: [2, 2] }),
      node("Conv", "pooled, down", "wide"),
      node("Relu", "wide", "low"),
      ...enlarge,
      node("Concat", [skip, "up"], "joined", { axis: 1 }),
      node("Conv", "joined, merge", "merged"),
      node("Relu", "merged", "features"),
      node("Conv", "features, head", "y"),
    ],
    outputs: ["y"],
  });
}

/** What a fresh process has grown by after each run, on squares with these sides. */
async function memoryAfter(t, bytes, sides) {
  const path = join(folderWith(t, { m: bytes }), "m");
  const action = async ({ env, InferenceSession, Tensor }, { path, sides }) => {
    env.wasm.numThreads = 1;
    const session = await InferenceSession.create(path);
    const data = new Float32Array(Math.max(...sides) ** 2).fill(1);
    const sizes = [];
    // The first run only has the code compiled.
    for (const side of [100, ...sides]) {
      await session.run({ x: new Tensor(data.subarray(0, side * side), [1, 1, side, side]) });
      gc();
      sizes.push(process.memoryUsage.rss());
    }
    return sizes.slice(1).map((size) => size - sizes[0]);
  };
  return (await inFreshProcess(action, { path, sides })).result;
}

const spreading = (pads) => node("ConvTranspose", "low, spread", "up", { strides: [2, 2], pads });
const cropping = node("Slice", "skip, starts, ends, axes", "cropped");
for (const [name, bytes, joinedChannels] of [
  ["a transposed convolution", uNet([spreading([0, 0, 0, 0])], 16), 32],
  ["Resize", uNet([node("Resize", ["low", "", "scales"], "up")], 32), 48],
  ["a crop", uNet([spreading([1, 1, 1, 1]), cropping], 16, "cropped"), 32],
]) {
  test(`a U-Net with ${name} takes less than a Concat and its parts, run after run`, async (t) => {
    const [alone, ...later] = await memoryAfter(t, bytes, [800, 800, 800]);
    const channels = alone / (4 * 800 * 800);
    assert.ok(channels < 2 * joinedChannels, `it holds ${channels} channels`);
    assert.ok(later[1] <= 1.1 * alone, `runs take ${[alone, ...later]} bytes`);
    const growing = (await memoryAfter(t, bytes, [300, 400, 500, 600, 700, 800])).at(-1);
    assert.ok(growing <= 1.25 * alone, `growing inputs take ${growing} bytes, and one ${alone}`);
  });
}

test("small inputs that grow take what the largest takes alone", async (t) => {
  const bytes = uNet([spreading([0, 0, 0, 0])], 16);
  const [alone] = await memoryAfter(t, bytes, [350]);
  const growing = (await memoryAfter(t, bytes, [200, 250, 300, 320, 340, 350])).at(-1);
  assert.ok(growing <= 1.25 * alone, `growing inputs take ${growing} bytes, and one ${alone}`);
});
