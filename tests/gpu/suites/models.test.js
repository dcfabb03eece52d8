// Real models on WebGPU meet the checks of the CPU. Each is downloaded or exported on first use.
import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { checkCases } from "../../../tools/models/agreement.js";
import { readCases, readValues, toFeeds } from "../../../tools/models/cases.js";
import { folderReader, model, sets } from "../../../tools/models/index.js";
import { startCensus } from "../../../tools/webgpu/census.js";
import { createDawn } from "../../../tools/webgpu/dawn.js";
import {
  assertGreedyText,
  cachesOf,
  EXACT_DECODERS,
  startGeneration,
} from "../../support/generation.js";
import { library } from "../../support/library.js";

const { InferenceSession, Tensor } = library;
const census = startCensus();

const FLOAT = [...sets.float, ...sets.vision];
const OTHERS = ["vit", "detr", "whisper-encoder", "whisper-decoder", "piper", "kokoro"];
const COMPRESSED = [...sets.int8, "smollm2-int8", "smollm2-q4", "minilm-q4", "minilm-bnb4"];
/** No other model runs differently with shader-f16. */
const HALVES = ["minilm-fp16", "minilm-q4f16", "smollm2-fp16", "smollm2-q4f16"];
const WAITING_ONCE = sets.float.filter((name) => name !== "silero-vad");

/** A provider with a new device, which has the adapter's limits and no optional feature. */
async function withoutFloat16(t) {
  const adapter = await navigator.gpu.requestAdapter();
  const { maxBufferSize, maxStorageBufferBindingSize } = adapter.limits;
  const requiredLimits = { maxBufferSize, maxStorageBufferBindingSize };
  const device = await adapter.requestDevice({ requiredLimits });
  t.after(() => device.destroy());
  return { name: "webgpu", device };
}

async function open(t, name, provider = "webgpu") {
  const [path, read] = [join(model(name), "model.onnx"), folderReader(model(name))];
  const session = await InferenceSession.create(path, { executionProviders: [provider] });
  t.after(() => session.release());
  return { session, path, read };
}

for (const name of [...FLOAT, ...OTHERS, ...COMPRESSED, ...HALVES]) {
  test(`${name} matches native onnxruntime`, async (t) => {
    const { session, read } = await open(t, name);
    if (WAITING_ONCE.includes(name)) {
      const feeds = toFeeds(Tensor, await readValues(read, (await readCases(read))[0].inputs));
      await session.run(feeds);
      const { dispatches, ...others } = await census.during(() => session.run(feeds));
      assert.ok(dispatches > 0);
      assert.deepEqual(others, { readBacks: 1, buffers: 0, bindGroups: 0, pipelines: 0 });
    }
    assert.ok((await checkCases(name, read, session, Tensor)) > 0);
  });
}

for (const name of HALVES) {
  test(`${name} matches native onnxruntime without shader-f16`, async (t) => {
    const { session, read } = await open(t, name, await withoutFloat16(t));
    assert.ok((await checkCases(name, read, session, Tensor)) > 0);
  });
}

for (const name of EXACT_DECODERS) {
  test(`${name} generates native onnxruntime's text`, async (t) => {
    const { session, read } = await open(t, name);
    const append = await startGeneration(Tensor, session, read, { resident: cachesOf(session) });
    await assertGreedyText(append, read, 16);
  });
}

test("smollm2-fp16 takes as few dispatches for a token as the 4-bit forms", async (t) => {
  const { session, read } = await open(t, "smollm2-fp16");
  const append = await startGeneration(Tensor, session, read, { resident: cachesOf(session) });
  await append([1, 2, 3]);
  const { dispatches } = await census.during(() => append([1]));
  assert.ok(dispatches <= 240, `a token takes ${dispatches} dispatches`);
});

// The null back end computes nothing, which leaves time for a long text.
for (const name of ["smollm2-q4", "smollm2-q4f16"]) {
  test(`${name} takes few dispatches for a token, no new pipeline, and little memory`, async (t) => {
    const adapter = await (await createDawn(["backend=null"])).requestAdapter();
    const requiredFeatures = ["shader-f16"];
    const device = await adapter.requestDevice({ requiredFeatures });
    t.after(() => device.destroy());
    const before = census.memory.bytes;
    const { session, path, read } = await open(t, name, { name: "webgpu", device });
    const append = await startGeneration(Tensor, session, read, { resident: cachesOf(session) });
    await append([1, 2, 3]);
    for (let length = 3; length < 2000; length++) {
      const { dispatches, readBacks, pipelines } = await census.during(() => append([1]));
      assert.ok(dispatches <= 240, `a token takes ${dispatches} dispatches`);
      assert.equal(readBacks, 1);
      if (length >= 10) assert.equal(pipelines, 0, `token ${length}`);
    }
    const cacheBytes = 60 * 3 * 2000 * 64 * (name.endsWith("f16") ? 2 : 4);
    const held = (census.memory.bytes - before - cacheBytes) / statSync(path).size;
    t.diagnostic(`${held} times the file`);
    assert.ok(held <= 1.2, `beside the cache, it holds ${held} times the file`);
  });
}
