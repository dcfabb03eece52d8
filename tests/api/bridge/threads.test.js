import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { env, InferenceSession } from "onnxlet";
import { assertTensor, f32, filled, i64, rejectsWith } from "../../support/index.js";
import { arithmetic, filling, parallel } from "../models.js";
import { folderWith, inFreshProcess } from "../surroundings.js";

function createOn(numThreads, bytes) {
  env.wasm.numThreads = numThreads;
  return InferenceSession.create(bytes);
}

test("results are the same on any number of threads, while memory grows", async () => {
  const sessions = [];
  for (const threads of [1, 2, 3]) sessions.push(await createOn(threads, parallel));
  const all = filled("float32", [1500, 1024], Math.sin).data;
  for (let rows = 1; rows < 1500; rows = Math.ceil(rows * 1.3)) {
    const x = { type: "float32", data: all.subarray(0, rows * 1024), dims: [rows, 1024] };
    const [one, ...others] = sessions.map((session) => session.runSync({ x }).y.data.buffer);
    for (const other of others) {
      assert.ok(other instanceof ArrayBuffer);
      assert.ok(Buffer.from(other).equals(Buffer.from(one)), `${rows} rows differ`);
    }
  }
});

test("a session with threads works after memory has run out", async () => {
  const session = await createOn(2, filling);
  const fill = (size) => session.run({ x: f32([7]), size: i64([size]) }, ["last"]);
  await rejectsWith(fill(2 ** 30 - 1000), "OUT_OF_MEMORY", /no memory/);
  assertTensor((await fill(1e6)).last, f32([7]));
});

test("a resident output feeds a session that has another number of threads", async () => {
  const [one, two] = [await createOn(1, arithmetic), await createOn(2, arithmetic)];
  const { twice } = one.runSync({ x: f32([1]) }, { resident: ["twice"] });
  assertTensor(two.runSync({ x: twice }).twice, f32([4]));
});

test("threads start once, sleep when idle and let Node exit", async (t) => {
  const path = join(folderWith(t, { m: parallel }), "m");
  const { result, warnings } = await inFreshProcess(async (onnxlet, path) => {
    const workers = [];
    process.on("worker", (worker) => workers.push(worker));
    onnxlet.env.wasm.numThreads = 3;
    globalThis.kept = [];
    for (const _ of [1, 2]) kept.push(await onnxlet.InferenceSession.create(path));
    kept[0].runSync({ x: new onnxlet.Tensor(new Float32Array(2 ** 19), [512, 1024]) });
    // A thread that spins would take some of every interval, however busy the machine.
    for (let attempt = 0; attempt < 100; attempt++) {
      const start = process.cpuUsage();
      await new Promise((resolve) => setTimeout(resolve, 300));
      if (process.cpuUsage(start).user < 3000) return { workers: workers.length, slept: true };
    }
  }, path);
  assert.deepEqual([result, warnings], [{ workers: 2, slept: true }, []]);
});
