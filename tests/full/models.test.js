// Real models against native onnxruntime. Each is downloaded or exported on first use.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { InferenceSession, Tensor } from "onnxlet";
import { checkCases, TOLERANCE } from "../../tools/models/agreement.js";
import { readCases, readJson, readValues, toFeeds } from "../../tools/models/cases.js";
import { cacheOf, decoderFeeds, emptyCache, likeliestToken } from "../../tools/models/decoding.js";
import { folderReader, model, onnxModels } from "../../tools/models/index.js";

async function open(t, name) {
  const folder = model(name);
  const session = await InferenceSession.create(join(folder, "model.onnx"));
  t.after(() => session.release());
  return { session, read: folderReader(folder) };
}

for (const name of onnxModels) {
  test(`${name} matches native onnxruntime`, async (t) => {
    const { session, read } = await open(t, name);
    assert.ok((await checkCases(name, read, session, Tensor)) > 0);
  });
}

for (const cacheKind of ["plain", "resident"]) {
  test(`smollm2-q4 generates native onnxruntime's 64 tokens with a ${cacheKind} cache`, async (t) => {
    const { session, read } = await open(t, "smollm2-q4");
    const { prompt, steps } = await readJson(read, "generation.json");
    assert.equal(steps.length, 64);
    const [{ inputs }] = await readCases(read);
    const resident = session.outputNames.filter((name) => name !== "logits");
    let cache = emptyCache(Tensor, toFeeds(Tensor, await readValues(read, inputs)));
    let tokens = prompt;
    for (const [index, { token, runnerUp, margin, largest }] of steps.entries()) {
      const feeds = decoderFeeds(Tensor, tokens, cache);
      const outputs = await session.run(feeds, cacheKind === "resident" ? { resident } : {});
      const ours = likeliestToken(outputs.logits);
      // Either of two logits may be off by the tolerance. Going on with onnxruntime's token keeps
      // the steps after such a tie comparable.
      const isNearTie = ours === runnerUp && margin <= 2 * TOLERANCE * largest;
      if (!isNearTie) assert.equal(ours, token, `token ${index}`);
      cache = cacheOf(outputs);
      tokens = [token];
    }
  });
}
