// Silero VAD as the real model of every host and bundler: the host runs it, and Node judges.
import assert from "node:assert/strict";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkOutputs } from "../../../tools/models/agreement.js";
import { storedCases } from "./stored-cases.js";

const { folder, inputs, outputs } = await storedCases("silero-vad");

/** Gives a project public/silero.onnx, and silero.mjs, which runs it. */
export function withSilero(project) {
  writeFileSync(join(project, "silero-inputs.mjs"), `export default ${JSON.stringify(inputs)};\n`);
  cpSync(new URL("silero.mjs", import.meta.url), join(project, "silero.mjs"));
  cpSync(join(folder, "model.onnx"), join(project, "public/silero.onnx"));
  return project;
}

/** Checks what `runSilero` gave against native onnxruntime's outputs. */
export function assertSilero(results) {
  assert.equal(results?.length, outputs.length, `the host gave ${JSON.stringify(results)}`);
  for (const [i, expected] of outputs.entries()) checkOutputs("silero-vad", results[i], expected);
}
