import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { folderReader, model } from "../../../tools/models/index.js";
import { hubFiles, startHub } from "./hub.js";
import { file, openView, outcome } from "./site.js";
import { encoderFiles } from "./tiny-models.js";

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

test("a download fails with its cause, is cancelled, and is then kept until it changes", async (t) => {
  const hub = await startHub(t, REPOSITORY, files);
  const page = await openView(t, "search", hub);
  const download = (served) => {
    hub.files[MODEL] = served;
    return page.getByRole("button", { name: /^Download/ }).click();
  };
  const half = (response, then) =>
    response.writeHead(200, { "content-length": 2e6 }).write(Buffer.alloc(1e6), then);
  for (const [served, cause] of [
    [undefined, /model_quantized\.onnx": the server answered HTTP 404/],
    [(response) => half(response, () => response.destroy()), /cut off|cannot fetch/],
    [(response) => response.end("<!doctype html>"), /an HTML page/],
    [
      (response) => response.end("damaged"),
      /Cannot load MiniLM: the model ".*model_quantized\.onnx" is text/,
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

  const modelsSent = () => hub.sent.filter((path) => path.endsWith(".onnx")).length;
  const revisit = async () => {
    await page.reload();
    await page.getByText("Ready.").waitFor();
  };
  await revisit();
  assert.match((await search(page, "feeling ill"))[0], /fever/);
  assert.equal(modelsSent(), 1);

  const online = hub.files;
  const hangUp = (response) => response.destroy();
  hub.files = Object.fromEntries(Object.keys(online).map((name) => [name, hangUp]));
  await revisit();
  assert.match((await search(page, "my internet is broken"))[0], /router/);

  // The new model knows no word but "cat" and "train", so all sentences but two score alike.
  hub.files = { ...online, [MODEL]: (response) => response.end(encoderFiles[0].buffer) };
  await revisit();
  await search(page, "astronomy");
  assert.deepEqual(new Set(await page.locator(".score").allTextContents()), new Set(["1.00"]));

  await page.getByRole("button", { name: "Delete downloads" }).click();
  await page.getByText("Deleted").waitFor();
  assert.deepEqual(await page.evaluate(() => caches.keys()), []);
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
  await choose(join(model("minilm"), "model.onnx"));
  await page.getByRole("button", { name: "Load these files" }).click();
  assert.equal(await outcome(page, ".picker"), "Ready.");

  const long = "word ".repeat(600).trim();
  await page.locator("textarea").fill(`A cat sleeps. Take the <b>tram</b>.\r\n\r\n${long}`);
  const passages = await search(page, "Where is the bus?");
  assert.equal(passages[0], "Take the <b>tram</b>.");
  assert.equal(passages.length, 3);
  const scores = await page.locator(".score").allTextContents();
  assert.equal(scores[passages.indexOf("A cat sleeps.")], (await referenceSimilarity()).toFixed(2));
});

async function openWithEncoder(t) {
  const page = await openView(t, "search");
  await page.locator("[type=file]").setInputFiles(encoderFiles);
  assert.equal(await outcome(page, ".picker"), "Ready.");
  return page;
}

test("abbreviations, lists and wrapped lines give whole passages", async (t) => {
  const page = await openWithEncoder(t);
  const sentence = "Dr. J. R. Smith of the U.S. Army took the night train to the coast.";
  const items = [
    "feed the cat before going out in the morning",
    "wash the train set with some soap",
  ];
  await page
    .locator("textarea")
    .fill(`${sentence.replace(" night", "\nnight")}\n${items.join("\n")}`);
  assert.deepEqual(await search(page, "cat"), [items[0], sentence, items[1]]);
});

test("a cancelled search leaves no old matches", async (t) => {
  const page = await openWithEncoder(t);
  assert.match((await search(page, "cat"))[0], /cat/);
  await page.locator("textarea").evaluate((field) => {
    field.value = Array.from({ length: 50_000 }, (_, at) => `Take train ${at} now.`).join(" ");
    // Laying out so much text would take longer than searching it.
    field.hidden = true;
    field.dispatchEvent(new Event("input"));
  });
  await page.locator(".searching").getByRole("button", { name: "Cancel" }).press("Escape");
  assert.equal(await outcome(page, ".searching"), "Cancelled.");
  assert.equal(await page.locator(".matches li").count(), 0);
});

test("of pasted text that comes with a picture, only the text is taken", async (t) => {
  const page = await openWithEncoder(t);
  await page.evaluate(async () => {
    const canvas = new OffscreenCanvas(1, 1);
    canvas.getContext("2d");
    const picture = await canvas.convertToBlob();
    const item = { "text/plain": "A train. A cat.", "image/png": picture };
    await navigator.clipboard.write([new ClipboardItem(item)]);
  });
  await page.locator("textarea").selectText();
  await page.keyboard.press("ControlOrMeta+V");
  assert.deepEqual(await search(page, "cat"), ["A cat.", "A train."]);
  assert.equal(await outcome(page, ".picker"), "Ready.");
  assert.ok(await page.locator(".held").isHidden());
});
