import assert from "node:assert/strict";
import { test } from "node:test";
import { prepareDemo } from "../../../tools/demo/prepare.js";
import { HELD_OUT, TRAINING } from "../../../tools/upscaler/pictures.js";
import { measureQuality } from "../../../tools/upscaler/quality.js";

test("the upscaler beats bicubic by 1 dB on five photographs that it was not trained on", async () => {
  prepareDemo();
  assert.equal(HELD_OUT.filter((name) => !TRAINING.includes(name)).length, 5);
  const gains = (await measureQuality()).map(({ model, bicubic }) => model - bicubic);
  assert.ok(gains.reduce((sum, gain) => sum + gain) / gains.length >= 1, `gains of ${gains} dB`);
});
