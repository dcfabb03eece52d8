import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { InferenceSession } from "onnxlet";
import { buildForNode } from "../../../tools/demo/bundle.js";
import { root } from "../../../tools/setup/shell.js";
import { assertQuarters, BLUE, GREEN, quarters, RED, sharp, YELLOW } from "./pictures.js";
import { file, openView, outcome, save } from "./site.js";

/** The opening view, once it has upscaled the sample. */
async function openPage(t) {
  const page = await openView(t, "");
  assert.match(await outcome(page), /^Upscaled sample\.png to 600×400 in \d+\.\d\d s/);
  return page;
}

function choose(page, name, buffer) {
  return page.locator("[type=file]").setInputFiles(file(name, buffer));
}

test("the page saves the same pixels as Node computes", async (t) => {
  const { upscale } = await import(pathToFileURL(await buildForNode("upscale")));
  const { readPicture } = await import(pathToFileURL(await buildForNode("picture-file")));
  const session = await InferenceSession.create(join(root, "web_demo/assets/upscaler.onnx"));
  const sample = await readPicture(join(root, "web_demo/assets/sample.png"));
  const { data } = await upscale(session, sample);
  await session.release();
  const { name, bytes } = await save(await openPage(t), "Save PNG");
  const saved = await sharp(bytes).ensureAlpha().raw().toBuffer();
  assert.equal(name, "sample-2x.png");
  assert.equal(saved.length, data.length);
  // Relaxed SIMD rounds differently.
  assert.ok(data.every((value, at) => Math.abs(value - saved[at]) <= 1));
});

test("a chosen photograph is turned as its EXIF says", async (t) => {
  const page = await openPage(t);
  const photo = quarters().withMetadata({ orientation: 6 }).jpeg({ quality: 100 });
  await choose(page, "holiday.jpg", await photo.toBuffer());
  assert.match(await outcome(page), /holiday\.jpg to 64×128/);
  await assertQuarters(
    (await save(page, "Save PNG")).bytes,
    [64, 128],
    [BLUE, RED, YELLOW, GREEN],
    3,
  );
});

test("a dropped picture keeps its transparency", async (t) => {
  const page = await openPage(t);
  const colours = [RED, [0, 0, 0, 0], [60, 90, 170, 128], YELLOW];
  const dataTransfer = await page.evaluateHandle(
    (bytes) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(bytes)], "logo.png"));
      return transfer;
    },
    [...(await quarters(colours).png().toBuffer())],
  );
  await page.dispatchEvent("main", "drop", { dataTransfer });
  assert.match(await outcome(page), /logo\.png to 128×64/);
  await assertQuarters((await save(page, "Save PNG")).bytes, [128, 64], colours, 2);
});

test("a wrong file shows its cause as text, and the page goes on working", async (t) => {
  const page = await openPage(t);
  await choose(page, "<b>notes.png", Buffer.from("Some notes"));
  assert.match(await outcome(page), /^Cannot upscale <b>notes\.png: it is not a picture/);
  await choose(page, "next.png", await quarters().png().toBuffer());
  assert.match(await outcome(page), /^Upscaled next\.png/);
});

test("a large picture shows progress and can be cancelled, which keeps the last result", async (t) => {
  const page = await openPage(t);
  await choose(page, "large.jpg", await quarters().resize(4000, 3000).jpeg().toBuffer());
  await page.waitForFunction(() => document.querySelector("progress").value > 0);
  const [worker] = page.workers();
  const ended = new Promise((resolve) => worker.on("close", resolve));
  await page.getByRole("button", { name: "Cancel" }).click();
  await ended;
  assert.equal(await outcome(page), "Cancelled.");
  assert.equal((await save(page, "Save PNG")).name, "sample-2x.png");
});

test("the keyboard moves the divider between the original and the result", async (t) => {
  const page = await openPage(t);
  // Tints tell the two apart in a screenshot.
  await page.addStyleTag({
    content: ".before { filter: brightness(0) } .after { filter: brightness(0) invert() }",
  });
  const shareOfResult = async () => {
    const { channels } = await sharp(await page.locator(".layers").screenshot()).stats();
    return Math.round((channels[0].mean / 255) * 10) / 10;
  };
  assert.equal(await shareOfResult(), 0.5);
  await page.getByRole("slider").press("Home");
  assert.equal(await shareOfResult(), 1);
  await page.getByRole("slider").press("End");
  assert.equal(await shareOfResult(), 0);
});
