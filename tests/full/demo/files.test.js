// Files from the disk that are not what a view needs.
import assert from "node:assert/strict";
import { test } from "node:test";
import { file, openView, outcome } from "./site.js";
import { decoderFiles, encoderFiles } from "./tiny-models.js";
import { choose } from "./your-model.js";

test("a file that is no model gets advice about the file, and none about a server", async (t) => {
  const page = await openView(t, "your-model");
  for (const [name, content, cause] of [
    ["config.json", '{"layers": 2}', / is JSON, not an ONNX model.*Choose the model's own file/],
    ["notes.txt", "Some notes", / is text, not an ONNX model/],
    ["model.xml", '<?xml version="1.0"?><net/>', / is XML, not an ONNX model/],
    ["saved.onnx", "<!doctype html>", / is an HTML page, not an ONNX model/],
    ["a.onnx", "version https://git-lfs.github.com/spec/v1", /git lfs pull/],
    ["model.pt", "PK\x03\x04", /PyTorch checkpoint/],
  ]) {
    const said = await choose(page, file(name, content));
    assert.match(said, cause);
    assert.doesNotMatch(said, /server|your access/);
  }
  await choose(page, encoderFiles[0]);
  assert.match(await choose(page, file("x.json", "[1]")), /press "Use a file" beside that input/);
});

for (const [view, [model, ...tokenizer], wrong] of [
  ["search", encoderFiles, decoderFiles[0]],
  ["generate", decoderFiles, encoderFiles[0]],
]) {
  test(`${view} shows the files that it holds, and lets them go`, async (t) => {
    const page = await openView(t, view);
    const held = () => page.locator(".held li").allTextContents();
    const add = async (files) => {
      await page.locator("[type=file]").setInputFiles(files);
      return outcome(page, ".picker");
    };
    assert.match(await add([wrong, ...tokenizer]), /^Cannot load/);
    assert.match(await add(model), /^The tokenizer came with another model/);
    assert.deepEqual(await held(), [
      "× tokenizer.json",
      "× tokenizer_config.json",
      `× ${model.name}`,
    ]);
    await page.getByRole("button", { name: "Remove tokenizer.json" }).click();
    assert.equal(await outcome(page, ".picker"), "Now add tokenizer.json.");
    await page.getByRole("button", { name: "Clear the files" }).click();
    assert.deepEqual(await held(), []);

    assert.match(await add([model, wrong]), /^That is 2 models/);
    assert.match(await add([file("a.onnx", "{}"), ...tokenizer]), / is JSON, not an ONNX model/);
    assert.equal(await add([model, ...tokenizer]), "Ready.");
    assert.match(await page.locator(".about").textContent(), /From your disk: .*tokenizer\.json/);
    assert.equal(await add(model), "Now add tokenizer.json and tokenizer_config.json.");
  });
}
