// Feeding an input that has an initializer.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  ARITHMETIC,
  assertTensor,
  external,
  f32,
  filled,
  graph,
  model,
  node,
  rejectsWith,
  runOnce,
  seeded,
  tensor,
} from "../support/index.js";
import { library } from "../support/library.js";
import { folderWith, inFreshProcess, serverWith } from "./surroundings.js";

const { InferenceSession } = library;
const random = seeded(11);
const x = random.floats([1, 8, 6, 6]);
const trained = () => ({
  w: random.floats([8, 8, 3, 3]),
  scale: random.floats([8, 1, 1]),
  v: random.floats([8, 8, 3, 3]),
});
const [stored, other] = [trained(), trained()];

/** The optimizer folds `scale` into `w`, and packs that. */
const net = (initializers, defaults = { w: stored.w, scale: stored.scale }) =>
  model({
    inputs: { x, ...defaults },
    initializers,
    nodes: [node("Conv", "x, w", "a"), node("Mul", "a, scale", "b"), node("Conv", "b, v", "y")],
    outputs: ["y"],
  });

async function sessionOf(t, source, options) {
  const session = await InferenceSession.create(source, options);
  t.after(() => session.release());
  return session;
}

async function assertReplaces(session, fed) {
  const { y } = await runOnce(net({ ...stored, ...fed }, {}), { x });
  assertTensor((await session.run({ x, ...fed })).y, y, ARITHMETIC);
}

test("a feed takes the place of an initializer, for that run alone", async (t) => {
  const session = await sessionOf(t, net(stored));
  const { w, scale } = other;
  for (const fed of [{}, { w }, { scale }, {}, { scale, w }, { w: trained().w }, { w, scale }]) {
    await assertReplaces(session, fed);
  }
  assert.deepEqual(session.inputNames, ["x"]);
  assertTensor((await session.run({ x, w: undefined })).y, (await session.run({ x })).y);
  await rejectsWith(session.run({ x, scale: x }), "INVALID_INPUT", /input "scale" has shape/);
  await rejectsWith(session.run({ x, w, v: other.v }), "INVALID_INPUT", /"v"/);
});

test("a session that feeds none runs the same nodes as without such inputs", async (t) => {
  const operators = async (bytes) =>
    (await (await sessionOf(t, bytes)).profile({ x })).nodes.map(({ op }) => op);
  assert.deepEqual(await operators(net(stored)), await operators(net(stored, {})));
});

test("a fed condition reaches the branch that its default had removed", async (t) => {
  const branch = (op) => graph({ nodes: [node(op, "x, k", "z")], outputs: ["z"] });
  const bytes = model({
    inputs: { x: "float32[1]", adds: "bool[]", k: "float32[n]" },
    initializers: { adds: tensor("bool", 1), k: f32([10]) },
    nodes: [node("If", "adds", "y", { then_branch: branch("Add"), else_branch: branch("Sub") })],
    outputs: ["y"],
  });
  const session = await sessionOf(t, bytes, { extraOutputs: ["k"] });
  const { y, k } = await session.run({ x: f32([1]), adds: tensor("bool", 0), k: f32([2, 3]) });
  assertTensor(y, f32([-1, -2]));
  assertTensor(k, f32([2, 3]));
  assertTensor((await session.profile({ x: f32([1]), k: f32([5]) })).outputs.y, f32([6]));
});

test("it works from every kind of source, and with external data", async (t) => {
  const bytes = net(stored);
  const split = net({ ...stored, v: external(stored.v, { location: "v" }) });
  const data = new Uint8Array(stored.v.data.buffer);
  const folder = folderWith(t, { split, v: data });
  const server = await serverWith(t, { "/m": bytes });
  for (const [source, options] of [
    [new Blob([bytes])],
    [`${server}/m`],
    [await fetch(`${server}/m`)],
    [join(folder, "split")],
    [split, { externalData: [{ path: "v", data }] }],
  ]) {
    await assertReplaces(await sessionOf(t, source, options), { w: other.w });
  }
});

test("the signal and the progress of create end with it", async (t) => {
  const controller = new AbortController();
  const onProgress = () => assert.equal(controller.signal.aborted, false);
  const session = await sessionOf(t, net(stored), { signal: controller.signal, onProgress });
  controller.abort();
  await assertReplaces(session, { w: other.w });
});

test("a model that has changed since is refused, until it is as it was", async (t) => {
  const path = join(folderWith(t, { m: net(stored) }), "m");
  const session = await sessionOf(t, path);
  for (const change of [{ v: other.v }, { scale: other.scale }]) {
    writeFileSync(path, net({ ...stored, ...change }));
    await rejectsWith(session.run({ x, w: other.w }), "INVALID_MODEL", /has changed since/);
  }
  writeFileSync(path, net(stored));
  await assertReplaces(session, { w: other.w });
});

test("runSync takes such feeds once a run has, and release frees all", async (t) => {
  const { bytesInUse } = library.env[Symbol.for("onnxlet.internals")];
  await sessionOf(t, net(stored));
  const before = await bytesInUse();
  const session = await InferenceSession.create(net(stored));
  const feeds = { x, w: other.w };
  assert.throws(() => session.runSync(feeds), { code: "UNSUPPORTED", message: /use run/ });
  const { y } = await session.run(feeds);
  assertTensor(session.runSync(feeds).y, y);
  const waiting = session.run({ x, scale: other.scale });
  await session.release();
  await rejectsWith(waiting, "RELEASED", /released/);
  await rejectsWith(session.run(feeds), "RELEASED", /released/);
  await rejectsWith(session.run({ ...feeds, scale: other.scale }), "RELEASED", /released/);
  assert.ok((await bytesInUse()) - before < 1000);
});

test("a session does not keep a large model's bytes from being collected", async (t) => {
  const bytes = model({
    inputs: { k: "float32[1]" },
    initializers: { k: f32([1]), w: filled("float32", [300_000]) },
    nodes: [node("Add", "k, w", "y")],
    outputs: ["y"],
  });
  const path = join(folderWith(t, { m: bytes }), "m");
  const { result } = await inFreshProcess(async ({ InferenceSession, Tensor }, path) => {
    const { readFileSync } = await import("node:fs");
    globalThis.kept = readFileSync(path);
    const sessions = [
      await InferenceSession.create(new Uint8Array(globalThis.kept.buffer)),
      await InferenceSession.create(readFileSync(path)),
    ];
    for (let i = 0; i < 3; i++) await new Promise((resolve) => setTimeout(resolve, 0, gc()));
    const feeds = { k: new Tensor("float32", [5]) };
    return Promise.all(sessions.map((each) => each.run(feeds).then(({ y }) => y.data[2], String)));
  }, path);
  assert.equal(result[0], 7);
  assert.match(result[1], /keep the model.s bytes/);
});
