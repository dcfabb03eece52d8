import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { test } from "node:test";
import { env, InferenceSession } from "onnxlet";
import { model as realModel } from "../../tools/models/index.js";
import { root } from "../../tools/setup/shell.js";
import { filling, parallel, tables, weighted } from "../api/models.js";
import { folderWith, inFreshProcess, serverWith } from "../api/surroundings.js";
import { assertTensor, f32, filled, i64, rejectsWith, runOnce } from "../support/index.js";
import { launchChromium } from "./browser/chromium.js";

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

test("forgotten sessions are collected in a loop of awaits", async (t) => {
  const action = async ({ InferenceSession, Tensor }, path) => {
    const options = { externalData: [{ path: "w", data: new Float32Array(50e6).fill(2) }] };
    for (let i = 0; i < 24; i++) await InferenceSession.create(path, options);
    const session = await InferenceSession.create(path, options);
    return (await session.run({ at: new Tensor("int64", [-1]) })).y.data[0];
  };
  const path = join(folderWith(t, { m: tables(1, 50e6) }), "m");
  assert.equal((await inFreshProcess(action, path)).result, 2);
});

const [TABLES, TABLE_SIZE] = [250, 1_000_003];
const FILE_BYTES = TABLES * TABLE_SIZE * 4;

/** A site with the library, and a model whose gigabyte of weights are all 1. */
function gigabyteSite(t) {
  const table = new Uint8Array(new Float32Array(TABLE_SIZE).fill(1).buffer);
  const built = (name, type) => (response) =>
    response.setHeader("Content-Type", type).end(readFileSync(join(root, "dist", name)));
  return serverWith(t, {
    "/": (response) =>
      response.setHeader("Content-Type", "text/html").end('<script src="onnxlet.min.js"></script>'),
    "/onnxlet.min.js": built("onnxlet.min.js", "text/javascript"),
    "/onnxlet-relaxed.wasm": built("onnxlet-relaxed.wasm", "application/wasm"),
    "/m": tables(TABLES, TABLE_SIZE),
    "/w": (response) =>
      Readable.from(Array(TABLES).fill(table)).pipe(
        response.setHeader("Content-Length", FILE_BYTES),
      ),
  });
}

test("a gigabyte from a URL takes at most 1.3 times that in Node", async (t) => {
  const action = async ({ InferenceSession, Tensor }, url) => {
    const session = await InferenceSession.create(url);
    const { y } = await session.run({ at: new Tensor("int64", [-1]) });
    return [y.data[0], process.resourceUsage().maxRSS * 1024];
  };
  const [sum, peak] = (await inFreshProcess(action, `${await gigabyteSite(t)}/m`)).result;
  t.diagnostic(`the process peaks at ${(peak / FILE_BYTES).toFixed(2)} times the file`);
  assert.equal(sum, TABLES);
  assert.ok(peak <= 1.3 * FILE_BYTES);
});

const skip = process.platform !== "linux";

test("a gigabyte from a URL takes at most 1.3 times that in Chromium", { skip }, async (t) => {
  const browser = await launchChromium();
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(await gigabyteSite(t));
  const devtools = await browser.newBrowserCDPSession();
  const { processInfo } = await devtools.send("SystemInfo.getProcessInfo");
  const bytesOf = (id, field) =>
    1024 * readFileSync(`/proc/${id}/status`, "utf8").match(`${field}:\\s*(\\d+)`)[1];
  const total = (field) => processInfo.reduce((sum, { id }) => sum + bytesOf(id, field), 0);
  const before = total("VmRSS");
  const sum = await page.evaluate(async () => {
    const session = await ort.InferenceSession.create("/m");
    return (await session.run({ at: new ort.Tensor("int64", [-1]) })).y.data[0];
  });
  const added = total("VmHWM") - before;
  t.diagnostic(`the peaks of all processes add ${(added / FILE_BYTES).toFixed(2)} times the file`);
  assert.equal(sum, TABLES);
  assert.ok(added <= 1.3 * FILE_BYTES);
});
