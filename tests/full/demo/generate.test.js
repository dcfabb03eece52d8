import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { model as realModel } from "../../../tools/models/index.js";
import { filled, model, node } from "../../support/index.js";
import { hubFiles, startHub } from "./hub.js";
import { file, openView, outcome, PHONE } from "./site.js";
import { decoderFiles } from "./tiny-models.js";

const REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct";
const folder = realModel("smollm2-q4");
const files = hubFiles(REPOSITORY, [
  "tokenizer.json",
  "tokenizer_config.json",
  "generation_config.json",
]);
const { vocab } = JSON.parse(readFileSync(files["tokenizer.json"], "utf8")).model;

async function send(page, message, mostTokens) {
  await page.getByLabel("Temperature").fill("0");
  await page.getByLabel("Most tokens").fill(`${mostTokens}`);
  await page.getByLabel("Your message").fill(message);
  await page.keyboard.press("Enter");
}

async function answer(page) {
  const last = page.locator(".answer:last-child[aria-busy=false]");
  const [text, remarks] = [".text", ".hint"].map((part) => last.locator(part).textContent());
  return { text: await text, remarks: await remarks };
}

async function choose(page, chosen) {
  await page.locator("[type=file]").setInputFiles(chosen);
  return outcome(page, ".picker");
}

test("the hub's model answers, remembers the chat, streams and stops", async (t) => {
  const served = { ...files, "onnx/model_q4.onnx": join(folder, "model.onnx") };
  const page = await openView(t, "generate", await startHub(t, REPOSITORY, served));
  await page.getByRole("button", { name: /^Download/ }).click();
  assert.equal(await outcome(page, ".picker"), "Ready.");

  await send(page, "What is the capital of France?", 200);
  const first = await answer(page);
  assert.match(first.text, /Paris/);
  assert.match(
    first.remarks,
    /^\d+\.\d tokens\/s · \d+ tokens · first after [\d,.]+ ms · on the CPU$/,
  );
  await send(page, "And of Italy?", 16);
  assert.match((await answer(page)).text, /Rome/);

  await page.getByRole("button", { name: "New chat" }).click();
  await send(page, "Write a long story about a lighthouse keeper.", 5000);
  await page.locator(".answer[aria-busy=true]", { hasText: "tokens/s" }).waitFor();
  await page.getByRole("button", { name: "Stop" }).press("Enter");
  assert.match((await answer(page)).remarks, /Stopped\.$/);

  await page.getByRole("button", { name: "New chat" }).click();
  await send(page, "word ".repeat(9000), 200);
  assert.match((await answer(page)).remarks, /Cannot answer: .* must stay under 8192/);
  await send(page, "What is the capital of France?", 200);
  assert.equal((await answer(page)).text, first.text);
});

test("files from the disk give the tokens that onnxruntime does", async (t) => {
  const page = await openView(t, "generate");
  await choose(page, [files["tokenizer.json"], files["tokenizer_config.json"]]);
  // The recorded prompt has no system message, which the model's own template would add.
  const turn = "<|im_start|>user\n{{ messages[0].content }}<|im_end|>\n<|im_start|>assistant";
  await choose(page, file("chat_template.jinja", `${turn}{{ "\\n" }}`));
  assert.match(await choose(page, join(realModel("silero-vad"), "model.onnx")), /no text decoder/);
  await choose(page, join(folder, "model.onnx"));
  await page.getByRole("button", { name: "Load these files" }).click();
  assert.equal(await outcome(page, ".picker"), "Ready.");

  await send(page, "Write a long story about a lighthouse keeper.", 16);
  const { steps } = JSON.parse(readFileSync(join(folder, "generation.json"), "utf8"));
  const pieces = new Map(Object.entries(vocab).map(([piece, token]) => [token, piece]));
  const expected = steps.slice(0, 16).map(({ token }) => pieces.get(token));
  const { text, remarks } = await answer(page);
  assert.equal(text, expected.join("").replaceAll("Ġ", " ").replaceAll("Ċ", "\n"));
  assert.match(remarks, /16 tokens.*Reached the token limit/);
});

test("position_ids count on through a prompt of several pieces and the answer", async (t) => {
  // At each position this decoder says the position's last digit.
  const width = vocab["9"] + 1;
  const isDigit = (at) => Number(at % width === vocab[Math.floor(at / width) % 10]);
  const counter = model({
    inputs: {
      input_ids: "int64[1,n]",
      position_ids: "int64[1,n]",
      "past_key_values.0.key": "float16[1,1,past,2]",
    },
    initializers: { table: filled("float32", [100, width], isDigit) },
    nodes: [
      node("Gather", "table, position_ids", "logits"),
      node("Identity", "past_key_values.0.key", "present.0.key"),
    ],
    outputs: ["logits", "present.0.key"],
  });
  const page = await openView(t, "generate");
  await choose(page, files["tokenizer.json"]);
  const template = JSON.stringify({ chat_template: "{{ messages[0].content }}" });
  const chosen = [file("counter.onnx", counter), file("tokenizer_config.json", template)];
  assert.equal(await choose(page, chosen), "Ready.");
  // Each digit is one token.
  await send(page, "7".repeat(73), 5);
  assert.equal((await answer(page)).text, "23456");
});

/** With a decoder that goes on until it is stopped. */
async function openChat(t, device) {
  const page = await openView(t, "generate", undefined, device);
  assert.equal(await choose(page, decoderFiles), "Ready.");
  await page.getByLabel("Most tokens").fill("8000");
  await page.getByLabel("Your message").fill("Well?");
  return page;
}

const button = (page, name) => page.getByRole("button", { name, exact: true });
const answering = (page) => page.locator(".answer[aria-busy=true]", { hasText: "yes" }).waitFor();

test("on a phone, a second or late tap on Stop leaves the chat", async (t) => {
  const page = await openChat(t, PHONE);
  await button(page, "Send").tap();
  await answering(page);
  const { x, y, width, height } = await button(page, "Stop").boundingBox();
  const tap = () => page.touchscreen.tap(x + width / 2, y + height / 2);
  await tap();
  const stopped = await answer(page);
  assert.match(stopped.remarks, /Stopped\.$/);
  await tap();
  await tap();
  assert.deepEqual(await page.locator(".question, .text").allTextContents(), [
    "Well?",
    stopped.text,
  ]);
});

test("a double click on Send sends once, and Escape stops from any control", async (t) => {
  const page = await openChat(t);
  await button(page, "Send").dblclick();
  await answering(page);
  await button(page, "Stop").press("Escape");
  assert.match((await answer(page)).remarks, /Stopped\.$/);
  assert.deepEqual(await page.locator(".question").allTextContents(), ["Well?"]);
  await page.keyboard.type("Go on\n");
  await answering(page);
  await page.getByLabel("Temperature").press("Escape");
  assert.match((await answer(page)).remarks, /Stopped\.$/);
});

test("a message that is too long is kept, and any temperature is taken", async (t) => {
  const page = await openChat(t);
  const long = "word ".repeat(9000).trim();
  await send(page, long, 2);
  assert.match((await answer(page)).remarks, /must stay under 8192\. Shorten the message\.$/);
  assert.equal(await page.getByLabel("Your message").inputValue(), long);

  await page.getByLabel("Temperature").fill("0.25");
  await page.getByLabel("Your message").fill("Well?");
  await button(page, "Send").click();
  assert.deepEqual(await page.locator(".question").allTextContents(), ["Well?"]);
  assert.equal((await answer(page)).text, "yes yes");
});
