// Real models on WebGPU meet the checks of the CPU. Each is downloaded or exported on first use.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { checkCases } from "../../../tools/models/agreement.js";
import { readCases, readValues, toFeeds } from "../../../tools/models/cases.js";
import { folderReader, model, sets } from "../../../tools/models/index.js";
import { startCensus } from "../../../tools/webgpu/census.js";
import { library } from "../../support/library.js";

const { InferenceSession, Tensor } = library;
const census = startCensus();

const FLOAT = [...sets.float, ...sets.vision];
const OTHERS = ["vit", "detr", "whisper-encoder", "piper", "kokoro"];
const COMPRESSED = [
  ...sets.int8,
  ...sets["4-bit"],
  "minilm-fp16",
  "minilm-q4",
  "minilm-q4f16",
  "minilm-bnb4",
];
const WAITING_ONCE = sets.float.filter((name) => name !== "silero-vad");

for (const name of [...FLOAT, ...OTHERS, ...COMPRESSED]) {
  test(`${name} matches native onnxruntime`, async (t) => {
    const folder = model(name);
    const read = folderReader(folder);
    const session = await InferenceSession.create(join(folder, "model.onnx"));
    t.after(() => session.release());
    assert.equal(session.provider, "webgpu");
    if (WAITING_ONCE.includes(name)) {
      const feeds = toFeeds(Tensor, await readValues(read, (await readCases(read))[0].inputs));
      await session.run(feeds);
      const { dispatches, ...others } = await census.during(() => session.run(feeds));
      assert.ok(dispatches > 0);
      assert.deepEqual(others, { readBacks: 1, buffers: 0, bindGroups: 0, pipelines: 0 });
    }
    if (name === "smollm2-q4") {
      const feeds = toFeeds(Tensor, await readValues(read, (await readCases(read))[0].inputs));
      assert.deepEqual(feeds.input_ids.dims, [1, 1]);
      const { dispatches, readBacks } = await census.during(() => session.run(feeds));
      assert.ok(dispatches <= 240, `a token takes ${dispatches} dispatches`);
      assert.equal(readBacks, 1);
    }
    assert.ok((await checkCases(name, read, session, Tensor)) > 0);
  });
}
