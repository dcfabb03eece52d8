// The inputs that "Your model" gives a model, and what it says of the results.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { model as realModel } from "../../../tools/models/index.js";
import { model, node } from "../../support/index.js";
import { file, openView, outcome } from "./site.js";
import { cells, choose, run, runSnippet, useFile } from "./your-model.js";

const timedOn = (page) => page.locator(".timed-on").textContent();

async function openModel(t, chosen) {
  const page = await openView(t, "your-model");
  const source = typeof chosen === "string" && join(realModel(chosen), "model.onnx");
  assert.match(await choose(page, source || file("m.onnx", chosen)), /^Opened/);
  return page;
}

test("Silero VAD runs at a rate that is shown, and a wrong setting gets advice", async (t) => {
  const page = await openModel(t, "silero-vad");
  assert.equal(await page.getByLabel("Values of sr").getAttribute("placeholder"), "16000");
  await page.getByLabel("input, axis 1").fill("512");
  assert.match(await run(page), /^Timed/);
  assert.match(await timedOn(page), /input, float32 \[1,512\].* sr, int64 \[\] = 16000/);
  await page.getByLabel("Values of sr").fill("8000");
  assert.match(await run(page), /^Cannot run it: .*Change the sizes or values above/);
  await page.getByLabel("input, axis 1").fill("256");
  assert.match(await run(page), /^Timed/);
  assert.match(await timedOn(page), /sr, int64 \[\] = 8000/);
});

test("Piper speaks all of its phonemes, and its race tells of the noise", async (t) => {
  const page = await openModel(t, "piper");
  await page.getByLabel("phonemes").fill("50");
  assert.equal(await page.getByLabel("Values of input_lengths").getAttribute("placeholder"), "50");
  assert.match(await run(page, "Race onnxruntime-web"), /^Timed/);
  assert.match(await timedOn(page), /input, int64 \[1,50\]; input_lengths, int64 \[1\] = 50/);
  // Each phoneme lasts at least one frame of 256 samples.
  assert.ok((await cells(page, "outputs"))[1].match(/(\d+)\]$/)[1] >= 50 * 256);
  const verdict = page.locator(".verdict.random");
  assert.match(await verdict.textContent(), /draws random numbers, in RandomNormalLike\.$/);
});

test("PP-OCR's detection opens with a picture of a real size", async (t) => {
  const page = await openModel(t, "ppocr-det");
  assert.match(await run(page), /^Timed/);
  assert.equal(await timedOn(page), "Inputs: x, float32 [1,3,224,224].");
  assert.equal((await cells(page, "outputs"))[1], "float32 [1,1,224,224]");
});

test("the snippet has the values of files and fields, and marks a stand-in", async (t) => {
  const bytes = model({
    inputs: { x: "float16[n]", shape: "int64[2]", scale: "float32[]", bulk: "float32[m]" },
    nodes: [
      node("Reshape", "x, shape", "rows"),
      node("Cast", "rows", "wide", { to: 1 }),
      node("Mul", "wide, scale", "y"),
      node("Shape", "bulk", "size"),
    ],
    outputs: ["y", "size"],
  });
  const page = await openModel(t, bytes);
  await useFile(page, file("x.json", "[1, 2, 3, 4, 5, -6]"), 0);
  await useFile(page, file("shape.json", "[2, 3]"), 1);
  await useFile(page, file("bulk.json", JSON.stringify([...Array(5000).keys()])), 3);
  await page.getByLabel("Values of scale").fill("0.5");
  assert.match(await run(page), /^Timed/);
  const printed = (await runSnippet(t, page, "m.onnx", bytes)).replace(/\s/g, "");
  assert.match(printed, /\[0\.5,1,1\.5,2,2\.5,-3\].*\[5000n\]/);
  const code = await page.locator("code").textContent();
  assert.deepEqual(code.match(/.*stand-in/g), ['  "bulk": /* A stand-in']);
});

test("a shape that is not declared is unknown, and can be typed", async (t) => {
  const bytes = model({
    inputs: { x: "float32", s: "float32[]" },
    nodes: [node("Add", "x, s", "y")],
    outputs: { y: "float32" },
  });
  const page = await openModel(t, bytes);
  const unknown = "float32, shape unknown";
  const shown = ["x", unknown, "Use a file", "s", "float32 []", "Use a file"];
  assert.deepEqual(await cells(page, "inputs"), shown);
  assert.deepEqual(await cells(page, "declared-outputs"), ["y", unknown]);
  await page.getByLabel("Shape of x").fill("2, 3");
  assert.match(await run(page), /^Timed/);
  assert.equal((await cells(page, "outputs"))[1], "float32 [2,3]");
});

test("times go when a setting changes, and a file's sizes show in the fields", async (t) => {
  const bytes = model({
    inputs: { a: "float32[n]", b: "float32[n]" },
    nodes: [node("Add", "a, b", "y")],
    outputs: ["y"],
  });
  const page = await openModel(t, bytes);
  const size = page.getByLabel("n", { exact: true });
  await run(page);
  for (const [change, length] of [
    [() => size.fill("7"), 7],
    [() => useFile(page, file("a.json", "[1, 2, 3]")), 3],
    [() => page.getByLabel("Threads").fill("2"), 3],
  ]) {
    await change();
    assert.ok(await page.locator(".results").isHidden());
    assert.equal(await outcome(page, ".running"), "The settings have changed. Run it again.");
    assert.match(await run(page), /^Timed/);
    assert.equal(await size.inputValue(), `${length}`);
    assert.equal((await cells(page, "outputs"))[1], `float32 [${length}]`);
  }
  assert.ok(await size.isDisabled());
  await page.getByRole("button", { name: "Remove a.json from a" }).click();
  assert.ok(await size.isEnabled());
  await useFile(page, file("a.npy", "a, b"));
  await page.getByText(/^Cannot use a\.npy: /).waitFor();
});
