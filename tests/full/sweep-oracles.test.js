// Native onnxruntime checks the oracles of the sweeps, on the cases that it can run.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { describeFailure } from "../support/cases.js";
import { crossCheck, needlessExcuses } from "../support/cross-check.js";
import { families, sweepFile } from "../sweeps/families.js";

/** onnxruntime's byte products saturate only on x86-64 processors that lack VNNI. */
function appliesHere(excuse) {
  if (!excuse.includes("saturate")) return true;
  const hasVnni = existsSync("/proc/cpuinfo") && /vnni/.test(readFileSync("/proc/cpuinfo", "utf8"));
  return process.arch === "x64" && !hasVnni;
}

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
    assert.deepEqual(needlessExcuses(verdicts).filter(appliesHere), []);
  });
}
