// kokoro-js, installed once as it is and once with `overrides`.
import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { model } from "../../../tools/models/index.js";
import { speechDifference } from "../../../tools/models/speech.js";
import { cached } from "../../../tools/setup/shell.js";
import { command } from "../installed/command.js";
import { project, tarball } from "../installed/project.js";

const files = { "model.onnx": model("kokoro"), "model_quantized.onnx": model("kokoro-int8") };
const repository = cached("kokoro-repository", JSON.stringify(files), (folder) => {
  mkdirSync(join(folder, "onnx"), { recursive: true });
  for (const [name, source] of Object.entries(files)) {
    symlinkSync(join(source, "model.onnx"), join(folder, "onnx", name));
  }
  for (const name of ["config.json", "tokenizer.json", "tokenizer_config.json"]) {
    copyFileSync(join(files["model.onnx"], name), join(folder, name));
  }
});
const theirs = project("clients/kokoro", {});
const ours = project("clients/kokoro", {
  overrides: { "onnxruntime-web": tarball(), "onnxruntime-node": tarball() },
});

async function speak(folder, dtype) {
  const { stdout } = await command(folder, process.execPath, "speak.js", repository, dtype);
  const { samples, isOnnxlet } = JSON.parse(stdout);
  assert.equal(isOnnxlet, folder === ours);
  return new Float32Array(Uint8Array.from(Buffer.from(samples, "base64")).buffer);
}

for (const dtype of ["fp32", "q8"]) {
  test(`kokoro-js in ${dtype} speaks as it does on onnxruntime`, async () => {
    const expected = await speak(theirs, dtype);
    assert.ok(expected.length > 24_000, "the speech lasts over a second");
    assert.equal(speechDifference(await speak(ours, dtype), expected), undefined);
  });
}
