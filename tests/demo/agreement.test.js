// What a race says of the two runtimes' outputs.
import assert from "node:assert/strict";
import { test } from "node:test";
import { f32 } from "../support/index.js";
import { importDemo } from "./import.js";

const { agreementOf } = await importDemo("your-model/agreement");

async function verdict(theirs, { op = "Add", again = [1, 2] } = {}) {
  const outputs = [[1, 2], again, theirs].map((values) => ({ y: f32(values) }));
  const { kind, text } = await agreementOf({ operators: [{ op }] }, ...outputs);
  return `${kind}: ${text}`;
}

test("rounding counts as agreement", async () => {
  assert.equal(await verdict([1, 2]), "agree: The outputs are equal.");
  assert.match(await verdict([1, 2.001]), /^agree: .* is 1\.0e-3, in y\.$/);
});

test("a disagreement has its cause", async () => {
  assert.match(await verdict([1, 3]), /^disagree: .* on y: they differ by up to 1\.0e\+0/);
  assert.match(await verdict([1, NaN]), /^disagree: .*not finite/);
  assert.match(
    await verdict([1]),
    /^disagree: .*\[2\] in onnxlet, and float32 \[1\] in onnxruntime/,
  );
});

test("chance shows in an operator, or in a second run", async () => {
  assert.match(await verdict([1], { op: "Bernoulli" }), /^random: .*random numbers, in Bernoulli/);
  assert.match(await verdict([0, 2], { op: "Dropout", again: [1, 0] }), /^random: /);
});
