import assert from "node:assert/strict";
import { truncateSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { env, InferenceSession } from "onnxlet";
import { assertTensor, external, f32, i64, model, node, rejectsWith } from "../support/index.js";
import { arithmetic, counting, FOR_EVER, filling, weighted } from "./models.js";
import { folderWith, inFreshProcess, serverWith } from "./surroundings.js";

const { bytesInUse } = env[Symbol.for("onnxlet.internals")];
const create = (...args) => InferenceSession.create(...args);
const bystander = await create(arithmetic);
const checkBystander = () => assertTensor(bystander.runSync({ x: f32([1]) }).twice, f32([2]));

test("a session can be released twice and in three ways, and is then refused", async () => {
  for (const release of ["release", Symbol.dispose, Symbol.asyncDispose]) {
    const session = await create(arithmetic);
    await session[release]();
    await session[release]();
    await rejectsWith(session.run({ x: f32([1]) }), "RELEASED", /released/);
    await rejectsWith(() => session.runSync({ x: f32([1]) }), "RELEASED", /released/);
  }
});

test("release ends a run that is under way", async () => {
  const session = await create(counting);
  const { signal } = new AbortController();
  const running = session.run({ trips: i64(FOR_EVER), x: f32(0) }, { signal });
  await session.release();
  await rejectsWith(running, "RELEASED", /released/);
  checkBystander();
});

test("a feed's getter may release the session or run another", async () => {
  const session = await create(arithmetic);
  const meddling = (action) => ({
    type: "float32",
    dims: [1],
    get data() {
      action();
      return Float32Array.of(3);
    },
  });
  assertTensor(session.runSync({ x: meddling(checkBystander) }).twice, f32([6]));
  await rejectsWith(session.run({ x: meddling(() => session.release()) }), "RELEASED", /released/);
});

test("a buffer that is detached in the middle of a call is refused", async () => {
  const session = await create(filling);
  const x = f32([1]);
  const feeds = {
    x,
    get size() {
      structuredClone(x.data.buffer, { transfer: [x.data.buffer] });
      return i64([1]);
    },
  };
  await rejectsWith(session.run(feeds), "INVALID_INPUT", /detached/);
  await session.release();
});

test("failed, cancelled and good loads and runs leave nothing behind", async () => {
  const large = weighted(5000);
  const round = async () => {
    const controller = new AbortController();
    const { signal } = controller;
    await assert.rejects(create(large.bytes, { signal, onProgress: () => controller.abort() }));
    await assert.rejects(create(weighted(5000, { location: "absent" }).bytes));
    const session = await create(filling);
    await assert.rejects(session.run({ x: large.y, size: i64([1]) }));
    await assert.rejects(session.run({ x: f32([1]), size: i64([-5]) }));
    const { all } = await session.run({ x: f32([1]), size: i64([5000]) }, { resident: ["all"] });
    await session.release();
    all.dispose();
    return bytesInUse();
  };
  await round();
  const before = await round();
  for (let i = 0; i < 30; i++) await round();
  assert.equal(await round(), before);
});

test("memory may grow while a model is being read", async () => {
  const { bytes, feeds, y } = weighted(100_000);
  const grower = await create(filling);
  let size = 2 ** 21;
  const onProgress = () => {
    size *= 2;
    grower.runSync({ x: f32([1]), size: i64([size]) }, ["last"]);
  };
  const session = await create(new Blob([bytes]), { onProgress });
  assertTensor(session.runSync(feeds).y, y);
});

test("every session works after a run or a load has found no memory", async (t) => {
  const session = await create(filling);
  const fill = (size) => session.run({ x: f32([7]), size: i64([size]) }, ["last"]);
  await rejectsWith(fill(2 ** 30 - 1000), "OUT_OF_MEMORY", /Expand.*at most 4 GB/);
  const w = external({ type: "float32", dims: [2 ** 30 - 1000] }, { location: "w" });
  const nodes = [node("Add", "x, w", "y")];
  const huge = model({ inputs: { x: "float32" }, initializers: { w }, nodes, outputs: ["y"] });
  const folder = folderWith(t, { huge, w: "" });
  // A file of holes, which takes no room.
  truncateSync(join(folder, "w"), 2 ** 32);
  await rejectsWith(
    create(join(folder, "huge")),
    "OUT_OF_MEMORY",
    /4096 MB of weights, is too large/,
  );
  assertTensor((await fill(9)).last, f32([7]));
  checkBystander();
});

test("a forgotten session and a forgotten resident output are freed", async (t) => {
  const path = join(folderWith(t, { m: weighted(250_000).bytes }), "m");
  const { result } = await inFreshProcess(async ({ env, InferenceSession, Tensor }, path) => {
    const { bytesInUse } = env[Symbol.for("onnxlet.internals")];
    globalThis.kept = await InferenceSession.create(path);
    const before = await bytesInUse();
    const forget = async () => {
      const session = await InferenceSession.create(path);
      session.runSync({ x: new Tensor("float32", [0]) }, { resident: ["y"] });
      return (await bytesInUse()) - before;
    };
    const taken = await forget();
    for (let i = 0; i < 5; i++) await new Promise((resolve) => setTimeout(resolve, 0, gc()));
    return { taken, left: (await bytesInUse()) - before };
  }, path);
  assert.ok(result.taken > 2e6 && result.left < 1e4, JSON.stringify(result));
});

test("a model that cannot fit is refused before its weights are fetched", async (t) => {
  const w = external({ type: "float32", dims: [2 ** 29] }, { location: "w" });
  const nodes = [node("Sum", "x, a, b, c", "y")];
  const initializers = { a: w, b: w, c: w };
  const huge = model({ inputs: { x: "float32" }, initializers, nodes, outputs: ["y"] });
  const origin = await serverWith(t, {
    "/huge": huge,
    "/long": (response) => response.writeHead(200, { "Content-Length": 5e9 }).write("\x08"),
  });
  await rejectsWith(create(`${origin}/huge`), "OUT_OF_MEMORY", /6144 MB of weights.*at most 4 GB/);
  await rejectsWith(create(`${origin}/long`), "OUT_OF_MEMORY", /5000000000 bytes.*at most 4 GB/);
});

for (const numThreads of [1, 2]) {
  test(`memory goes back after the last session, on ${numThreads} thread(s)`, async (t) => {
    const path = join(folderWith(t, { m: filling }), "m");
    const action = async ({ env, InferenceSession, Tensor }, { path, numThreads }) => {
      env.wasm.numThreads = numThreads;
      globalThis.kept = await InferenceSession.create(path);
      const feeds = { x: new Tensor("float32", [1]), size: new Tensor("int64", [25e6]) };
      globalThis.outputs = await kept.run(feeds, ["last"]);
      const peak = process.memoryUsage.rss();
      await kept.release();
      const freed = () => peak - process.memoryUsage.rss();
      for (let i = 0; i < 400 && freed() < 80e6; i++) {
        await new Promise((resolve) => setTimeout(resolve, 25, gc()));
      }
      return freed();
    };
    const { result } = await inFreshProcess(action, { path, numThreads });
    assert.ok(result >= 80e6, `${result} of 100 MB went back`);
  });
}
