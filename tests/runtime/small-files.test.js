// A small file cannot make loading costly.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertTensor,
  external,
  f32,
  graph,
  i64,
  localFunction,
  model,
  node,
  rejectsWith,
  runModel,
  tensor,
} from "../support/index.js";
import { library } from "../support/library.js";
import { bytesHeldBy } from "../support/memory.js";
import { callTree } from "./call-tree.js";

const { bytesInUse } = library.env[Symbol.for("onnxlet.internals")];
const create = (bytes, options) => library.InferenceSession.create(bytes, options);
const range = (length, item) => Array.from({ length }, (_, index) => item(index));
const x = f32([1]);
const MEGABYTE = 1 << 20;
const PAST_ALLOWANCE = /loading may take at most 256 MB/;

test("nodes cannot each hold a copy of a long name, in create or in inspect", async () => {
  const name = "n".repeat(100_000);
  const branch = graph({ outputs: ["v"] });
  const choice = node("If", "c", "w", { then_branch: branch, else_branch: branch });
  const functions = [
    localFunction("my.F", { inputs: ["c", "v"], outputs: ["w"], nodes: [choice] }),
  ];
  const calls = range(2000, (i) => node("my.F", "c, v", `w${i}`));
  functions.push(localFunction("my.G", { inputs: ["c", "v"], outputs: ["w0"], nodes: calls }));
  const nodes = [node("my.G", ["c", name], "y")];
  const bytes = model({ inputs: { c: "bool[]", [name]: x }, functions, nodes, outputs: ["y"] });
  const bystander = await create(model({ inputs: { x }, outputs: ["x"] }));
  const before = await bytesInUse();
  await rejectsWith(create(bytes), "LIMIT", PAST_ALLOWANCE);
  await rejectsWith(library.inspect(bytes), "LIMIT", PAST_ALLOWANCE);
  assert.ok((await bytesInUse()) - before < 1000);
  assertTensor((await bystander.run({ x })).x, x);
  await bystander.release();
});

test("nodes cannot each make and drop a copy of a large constant", () => {
  const value = tensor("uint8", [1]);
  const outputs = range(1000, (i) => `y${i}`);
  const nodes = [
    node("ConstantOfShape", "columns", "zeros", { value }),
    node("ConstantOfShape", "matrix", "b", { value }),
    ...outputs.map((y, i) => node("MatMulInteger", [`a${i}`, "b", "", "zeros"], y)),
  ];
  const inputs = Object.fromEntries(outputs.map((_, i) => [`a${i}`, "uint8"]));
  const initializers = { columns: i64([8 * MEGABYTE]), matrix: i64([1, 1]) };
  return rejectsWith(
    create(model({ inputs, initializers, nodes, outputs })),
    "LIMIT",
    PAST_ALLOWANCE,
  );
});

test("weights that a model only claims to have do not pay for folding", async () => {
  const claimed = external({ type: "float64", dims: [2 ** 28] }, { location: "absent" });
  const initializers = { claimed, size: i64([32 * MEGABYTE]) };
  const nodes = [node("ConstantOfShape", "size", "y")];
  assert.ok((await bytesHeldBy(model({ initializers, nodes, outputs: ["y"] }))) < MEGABYTE);
});

test("a constant that many nodes read does not pay for what is folded from it", async () => {
  const outputs = range(100, (i) => `y${i}`);
  const nodes = outputs.flatMap((y) => [
    node("Neg", "one", `${y}'`),
    node("Concat", [`${y}'`, "large"], y, { axis: 0 }),
  ]);
  nodes.push(node("ConstantOfShape", "size", "large"));
  const initializers = { one: x, size: i64([MEGABYTE / 4]) };
  assert.ok((await bytesHeldBy(model({ initializers, nodes, outputs }))) < 33 * MEGABYTE);
});

test("tables that folding cannot afford are computed in the run", async () => {
  const length = 1500;
  const nodes = range(length, (i) => [
    node("DequantizeLinear", [`v${i}`, "scale"], `real${i}`),
    node("LeakyRelu", `real${i}`, `leaked${i}`),
    node("QuantizeLinear", [`leaked${i}`, "scale"], `v${i + 1}`),
  ]).flat();
  const feeds = { v0: tensor("uint8", [0, 7, 255]) };
  const initializers = { scale: f32(0.5) };
  const session = await create(
    model({ inputs: feeds, initializers, nodes, outputs: [`v${length}`] }),
  );
  const profile = await session.profile(feeds);
  await session.release();
  assertTensor(Object.values(profile.outputs), [feeds.v0]);
  assert.ok(profile.nodes.length < 2 * nodes.length, `${profile.nodes.length} nodes run`);
});

test("a function's patterns count toward its expansion, and its comments do not", async () => {
  const text = "a".repeat(10_000);
  const expanded = (leaf) => model({ inputs: { x }, outputs: ["y"], ...callTree(3, 10, leaf) });
  const commented = expanded((from, to) => node("Neg", from, to, {}, { docString: text }));
  assertTensor((await runModel(commented, { x })).y, x);
  const pattern = text.slice(5000);
  const matching = expanded((from, to) => node("RegexFullMatch", from, to, { pattern }));
  await rejectsWith(create(matching), "LIMIT", /functions may expand to at most \d+ bytes/);
});

test("the optimizer gives up after very many ill-formed nodes, and the model still runs", async () => {
  const operatorsAfter = async (count) => {
    const names = range(count, (i) => `v${i}`);
    const nodes = [...names.map((name) => node("Gemm", "k, k", name)), node("Sum", names, "z")];
    const branches = {
      then_branch: graph({ outputs: ["x"] }),
      else_branch: graph({ nodes, outputs: ["z"] }),
    };
    const inputs = { x, c: tensor("bool", true) };
    const main = [node("If", "c", "chosen", branches), node("Identity", "chosen", "y")];
    const session = await create(
      model({ inputs, initializers: { k: x }, nodes: main, outputs: ["y"] }),
    );
    const profile = await session.profile(inputs);
    await session.release();
    assertTensor(profile.outputs.y, x);
    return profile.nodes.map(({ op }) => op);
  };
  assert.deepEqual(await operatorsAfter(100), []);
  assert.deepEqual(await operatorsAfter(5000), ["Identity"]);
});
