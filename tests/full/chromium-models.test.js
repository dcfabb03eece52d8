// Real models in real Chromium, against native onnxruntime.
import assert from "node:assert/strict";
import { test } from "node:test";
import { chromiumPages, modelAddress } from "../../bench/chromium.js";
import { model } from "../../tools/models/index.js";

for (const [name, threads] of [
  ["minilm", 1],
  ["minilm", 2],
  ["minilm-int8", 1],
]) {
  test(`${name} matches native onnxruntime in Chromium on ${threads} thread(s)`, async (t) => {
    const folder = modelAddress(model(name));
    const { call, close } = await chromiumPages();
    t.after(close);
    const cases = await call("/tests/full/chromium-models.page.js", { name, folder, threads });
    assert.equal(cases, 2);
  });
}
