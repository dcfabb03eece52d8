import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { folderReader, model } from "../../../tools/models/index.js";
import { hubFiles, startHub } from "./hub.js";
import { file, openView, outcome } from "./site.js";

const REPOSITORY = "Xenova/all-MiniLM-L6-v2";
const MODEL = "onnx/model_quantized.onnx";
const tokenizer = hubFiles(REPOSITORY, ["tokenizer.json", "tokenizer_config.json"]);
const files = { ...tokenizer, [MODEL]: join(model("minilm-int8"), "model.onnx") };

async function search(page, query) {
  await page.getByRole("searchbox").fill(query);
  assert.match(await outcome(page, ".searching"), /^Searched \d+ sentences in/);
  return page.locator(".passage").allTextContents();
}

/** Of the first and last sentences of minilm's padded batch, by native onnxruntime's output. */
async function referenceSimilarity() {
  const read = folderReader(model("minilm"));
  const mask = new BigInt64Array(Uint8Array.from(await read("case1-input1.bin")).buffer);
  const states = new Float32Array(Uint8Array.from(await read("case1-output0.bin")).buffer);
  const [first, , last] = [0, 1, 2].map(() => Array(384).fill(0));
  for (const [at, value] of states.entries()) {
    const row = [first, undefined, last][Math.floor((3 * at) / states.length)];
    if (row && mask[Math.floor(at / 384)]) row[at % 384] += value;
  }
  const dot = first.reduce((sum, value, at) => sum + value * last[at], 0);
  return dot / Math.hypot(...first) / Math.hypot(...last);
}

test("a download fails with its cause, is cancelled, succeeds and is then kept", async (t) => {
  const hub = await startHub(t, REPOSITORY, files);
  const page = await openView(t, "search", hub);
  const download = (served) => {
    hub.files[MODEL] = served;
    return page.getByRole("button", { name: /^Download/ }).click();
  };
  const half = (response, then) =>
    response.writeHead(200, { "content-length": 2e6 }).write(Buffer.alloc(1e6), then);
  for (const [served, cause] of [
    [undefined, /model_quantized\.onnx failed: huggingface\.co answered HTTP 404/],
    [(response) => half(response, () => response.destroy()), /broke off|cannot be reached/],
    [(response) => response.writeHead(200, { "content-type": "text/html" }).end(), /a web page/],
    [
      (response) => response.end("damaged"),
      /Cannot load MiniLM: the model "model_quantized\.onnx" is text/,
    ],
  ]) {
    await download(served);
    assert.match(await outcome(page, ".picker"), cause);
  }

  let dropped;
  await download((response) => {
    dropped = new Promise((resolve) => response.on("close", resolve));
    half(response);
  });
  await page.getByText(/model_quantized\.onnx, .* of 2 MB/).waitFor();
  await page.locator(".picker").getByRole("button", { name: "Cancel" }).click();
  assert.equal(await outcome(page, ".picker"), "Cancelled.");
  await dropped;

  await download(files[MODEL]);
  assert.equal(await outcome(page, ".picker"), "Ready.");
  assert.match((await search(page, "astronomy"))[0], /^Jupiter/);

  hub.files = {};
  await page.reload();
  await page.getByText("Ready.").waitFor();
  assert.match((await search(page, "feeling ill"))[0], /fever/);
  assert.match((await search(page, "my internet is broken"))[0], /router/);

  await page.getByRole("button", { name: "Delete downloads" }).click();
  await page.getByText("Deleted").waitFor();
  await page.reload();
  await download(undefined);
  assert.match(await outcome(page, ".picker"), /HTTP 404/);
});

test("a model from the disk scores pasted text as onnxruntime does", async (t) => {
  const page = await openView(t, "search");
  const choose = async (chosen) => {
    await page.locator("[type=file]").setInputFiles(chosen);
    return outcome(page, ".picker");
  };
  assert.equal(
    await choose(join(model("silero-vad"), "model.onnx")),
    "Now add tokenizer.json and tokenizer_config.json.",
  );
  const broken = [file("tokenizer.json", "{"), file("tokenizer_config.json", "{}")];
  assert.match(await choose(broken), /tokenizer\.json is not valid JSON/);
  assert.match(await choose(Object.values(tokenizer)), /it is no text encoder/);
  assert.equal(await choose(join(model("minilm"), "model.onnx")), "Ready.");

  const long = "word ".repeat(600).trim();
  await page.locator("textarea").fill(`A cat sleeps. Take the <b>tram</b>.\r\n\r\n${long}`);
  const passages = await search(page, "Where is the bus?");
  assert.equal(passages[0], "Take the <b>tram</b>.");
  assert.equal(passages.length, 3);
  const scores = await page.locator(".score").allTextContents();
  assert.equal(scores[passages.indexOf("A cat sleeps.")], (await referenceSimilarity()).toFixed(2));
});
