import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { env, InferenceSession } from "onnxlet";
import { model as realModel } from "../../tools/models/index.js";
import { filling, parallel, weighted } from "../api/models.js";
import { folderWith, inFreshProcess } from "../api/surroundings.js";
import { assertTensor, f32, filled, i64, rejectsWith, runOnce } from "../support/index.js";

for (const numThreads of [1, 2]) {
  test(`everything works at addresses above 2 GB, on ${numThreads} thread(s)`, async (t) => {
    env.wasm.numThreads = numThreads;
    const x = filled("float32", [300, 1024], Math.sin);
    const low = await runOnce(parallel, { x });
    const filler = await InferenceSession.create(filling);
    const fill = (size) =>
      filler.runSync({ x: f32([3]), size: i64([size]) }, { resident: ["all"] });
    // The small blocks take the gaps that the large one leaves below itself.
    const held = [fill(2 ** 29), ...Array.from({ length: 2000 }, () => fill(5000))];
    assertTensor(held[0].last, f32([3]));

    const { bytes, feeds, y } = weighted(500_000);
    for (const source of [bytes, new Blob([bytes]), join(folderWith(t, { m: bytes }), "m")]) {
      assertTensor((await runOnce(source, feeds)).y, y);
    }
    assert.deepEqual((await runOnce(parallel, { x })).y.data, low.y.data);
    assertTensor(
      held.at(-1).all,
      filled("float32", [5000], () => 3),
    );
    await rejectsWith(() => fill(2 ** 29), "OUT_OF_MEMORY", /Expand/);
    for (const { all } of held) all.dispose();
    await filler.release();
  });
}

test("memory that one session keeps for its next run goes to another that finds none", async (t) => {
  const { result } = await inFreshProcess(
    async ({ InferenceSession, Tensor }, path) => {
      const feeds = { x: new Tensor("float32", [3]), size: new Tensor("int64", [600_000_000]) };
      const sessions = [await InferenceSession.create(path), await InferenceSession.create(path)];
      return sessions.map((session) => session.runSync(feeds, ["last"]).last.data[0]);
    },
    join(folderWith(t, { filling }), "filling"),
  );
  assert.deepEqual(result, [3, 3]);
});

test("MiniLM by path takes at most 1.5 times its file, up to the first result", async () => {
  const { result } = await inFreshProcess(
    async ({ InferenceSession, Tensor }, path) => {
      const before = process.memoryUsage.rss();
      const session = await InferenceSession.create(path);
      const ones = new Tensor("int64", new Array(128).fill(1), [1, 128]);
      await session.run(Object.fromEntries(session.inputNames.map((name) => [name, ones])));
      const { size } = (await import("node:fs")).statSync(path);
      return (process.resourceUsage().maxRSS * 1024 - before) / size;
    },
    join(realModel("minilm"), "model.onnx"),
  );
  assert.ok(result <= 1.5, `it took ${result} times`);
});
