// Native onnxruntime checks the oracles of the sweeps, on the cases that it can run.
import assert from "node:assert/strict";
import { test } from "node:test";
import { describeFailure } from "../support/cases.js";
import { crossCheck } from "../support/cross-check.js";
import { families, sweepFile } from "../sweeps/families.js";

for (const family of families) {
  test(`onnxruntime confirms the ${family} sweeps, but for its known faults`, (context) => {
    const verdicts = crossCheck(sweepFile(family));
    const refused = verdicts.filter(({ code }) => code === "REFUSED");
    if (refused.length === verdicts.length) return context.skip("onnxruntime runs none of them");
    context.diagnostic(
      `onnxruntime runs ${verdicts.length - refused.length} of ${verdicts.length}`,
    );
    const differing = verdicts.filter(({ code }) => code === "MISMATCH");
    assert.deepEqual(differing.map(describeFailure), []);
  });
}
