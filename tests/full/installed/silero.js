// Silero VAD as the real model of every host and bundler: the host runs it, and Node judges.
import assert from "node:assert/strict";
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkOutputs } from "../../../tools/models/agreement.js";
import { readCases, readValues } from "../../../tools/models/cases.js";
import { folderReader, model } from "../../../tools/models/index.js";

const folder = model("silero-vad");
const read = folderReader(folder);
const cases = await Promise.all(
  (await readCases(read)).map(async ({ inputs, outputs }) => ({
    inputs: await readValues(read, inputs),
    outputs: await readValues(read, outputs),
  })),
);

/** Gives a project public/silero.onnx, and silero.mjs, which runs it. */
export function withSilero(project) {
  const plain = (key, value) => (key === "data" ? Array.from(value, Number) : value);
  const inputs = JSON.stringify(
    cases.map((each) => each.inputs),
    plain,
  );
  writeFileSync(join(project, "silero-inputs.mjs"), `export default ${inputs};\n`);
  cpSync(new URL("silero.mjs", import.meta.url), join(project, "silero.mjs"));
  cpSync(join(folder, "model.onnx"), join(project, "public/silero.onnx"));
  return project;
}

/** Checks what `runSilero` gave against native onnxruntime's outputs. */
export function assertSilero(results) {
  assert.equal(results?.length, cases.length, `the host gave ${JSON.stringify(results)}`);
  for (const [i, { outputs }] of cases.entries()) checkOutputs("silero-vad", results[i], outputs);
}
