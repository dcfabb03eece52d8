// Long use, and large graphs. Each test has a process of its own, whose memory it can read.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { model as realModel } from "../../tools/models/index.js";
import { folderWith, inFreshProcess } from "../api/surroundings.js";
import { filled, model, node } from "../support/index.js";

const MEGABYTE = 1 << 20;

const small = model({
  inputs: { x: "float32[1,4,?,?]" },
  initializers: { w: filled("float32", [4, 4, 3, 3], Math.sin) },
  nodes: [node("Conv", "x, w", "c"), node("Relu", "c", "r"), node("Softmax", "r", "y")],
  outputs: ["y"],
});

async function measured(t, bytes, action) {
  return (await inFreshProcess(action, join(folderWith(t, { m: bytes }), "m"))).result;
}

test("10,000 rounds of create, a failed run, a good run and release leave nothing", async (t) => {
  const { before, after, failures } = await measured(t, small, async (onnxlet, path) => {
    const { bytesInUse } = onnxlet.env[Symbol.for("onnxlet.internals")];
    const square = (side) => ({
      x: new onnxlet.Tensor(new Float32Array(4 * side * side), [1, 4, side, side]),
    });
    const bystander = await onnxlet.InferenceSession.create(path);
    let [before, failures] = [0, 0];
    for (let round = 0; round <= 10_000; round++) {
      const session = await onnxlet.InferenceSession.create(path);
      await session.run(square(1)).catch(() => failures++);
      await session.run(square(8));
      await session.release();
      before ||= await bytesInUse();
    }
    const after = await bytesInUse();
    await bystander.run(square(8));
    return { before, after, failures };
  });
  assert.deepEqual([after, failures], [before, 10_001]);
});

test("memory levels off over 10,000 runs with changing shapes", async (t) => {
  const peaks = await measured(t, small, async (onnxlet, path) => {
    const { bytesInUse } = onnxlet.env[Symbol.for("onnxlet.internals")];
    const session = await onnxlet.InferenceSession.create(path);
    const peaks = [0, 0];
    for (let run = 0; run < 10_000; run++) {
      const [height, width] = [3 + ((run * 7) % 41), 3 + ((run * 11) % 53)];
      const x = new onnxlet.Tensor(new Float32Array(4 * height * width), [1, 4, height, width]);
      await session.run({ x });
      const half = run < 5000 ? 0 : 1;
      peaks[half] = Math.max(peaks[half], await bytesInUse());
    }
    return peaks;
  });
  assert.ok(peaks[1] <= peaks[0], `the peak rose from ${peaks[0]} to ${peaks[1]} bytes`);
});

test("300 rounds with Silero grow the process by less than 16 MB", async () => {
  const { result } = await inFreshProcess(
    async ({ InferenceSession, Tensor }, path) => {
      const feeds = {
        input: new Tensor(new Float32Array(576), [1, 576]),
        state: new Tensor(new Float32Array(256), [2, 1, 128]),
        sr: new Tensor("int64", [16000], []),
      };
      const sizeAfter = async (rounds) => {
        for (let round = 0; round < rounds; round++) {
          const session = await InferenceSession.create(path);
          await session.run({ ...feeds, state: feeds.input }).catch(() => {});
          await session.run(feeds);
          await session.release();
        }
        gc();
        await new Promise((resolve) => setTimeout(resolve, 500));
        return process.memoryUsage.rss();
      };
      const bystander = await InferenceSession.create(path);
      // The engine compiles the hot code in the first rounds.
      const before = await sizeAfter(30);
      const growth = (await sizeAfter(300)) - before;
      await bystander.run(feeds);
      return growth;
    },
    join(realModel("silero-vad"), "model.onnx"),
  );
  assert.ok(result < 16 * MEGABYTE, `it grew by ${result} bytes`);
});

test("memory grows in proportion from 10,000 nodes to 100,000", async (t) => {
  const bytesFor = (length) => {
    const nodes = Array.from({ length }, (_, index) =>
      node(index % 2 ? "Neg" : "Softmax", `v${index}`, `v${index + 1}`),
    );
    const chain = model({ inputs: { v0: "float32[2]" }, nodes, outputs: [`v${length}`] });
    return measured(t, chain, async (onnxlet, path) => {
      const session = await onnxlet.InferenceSession.create(path);
      const outputs = await session.run({ v0: new onnxlet.Tensor("float32", [3, 3]) });
      if (Object.values(outputs)[0].data.join() !== "-0.5,-0.5") throw new Error("wrong result");
      return onnxlet.env[Symbol.for("onnxlet.internals")].bytesInUse();
    });
  };
  const ratio = (await bytesFor(100_000)) / (await bytesFor(10_000));
  assert.ok(ratio < 11, `ten times the nodes take ${ratio} times the memory`);
});
