// Real models against native onnxruntime. Each is downloaded or exported on first use.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { InferenceSession, Tensor } from "onnxlet";
import { checkCases } from "../../tools/models/agreement.js";
import { folderReader, model, onnxModels } from "../../tools/models/index.js";
import {
  assertGreedyText,
  cachesOf,
  EXACT_DECODERS,
  startGeneration,
} from "../support/generation.js";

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

for (const name of EXACT_DECODERS) {
  for (const cacheKind of ["plain", "resident"]) {
    test(`${name} generates native onnxruntime's 64 tokens with a ${cacheKind} cache`, async (t) => {
      const { session, read } = await open(t, name);
      const options = cacheKind === "resident" ? { resident: cachesOf(session) } : {};
      await assertGreedyText(await startGeneration(Tensor, session, read, options), read, 64);
    });
  }
}
