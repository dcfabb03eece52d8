// The backend suites of older onnx releases, whose models use the opsets of their day.
import assert from "node:assert/strict";
import { test } from "node:test";
import { correctedAnswers } from "../backend/corrected-answers.js";
import { codesByName, expectedFailures } from "../backend/expected-failures.js";
import { suiteFile } from "../backend/suites.js";
import { assertCases } from "../support/assertions.js";
import { OPTIMIZATION_LEVELS } from "../support/cases.js";
import { readCases } from "../support/generated.js";

const CASE_COUNTS = { "1.12.0": 1072, "1.15.0": 1392, "1.18.0": 1590, "1.20.1": 1793 };

function expectedCodes(release, names) {
  const lasting = expectedFailures.map((failure) => ({
    ...failure,
    names: failure.names.filter((name) => names.includes(name)),
  }));
  const corrected = correctedAnswers
    .filter(({ releases }) => releases.includes(release))
    .map(({ pattern, code = "MISMATCH" }) => ({
      code,
      names: names.filter((name) => pattern.test(name)),
    }));
  return codesByName([...lasting, ...corrected]);
}

for (const [release, count] of Object.entries(CASE_COUNTS)) {
  for (const level of OPTIMIZATION_LEVELS) {
    test(`only the listed cases of onnx ${release} fail with optimization "${level}"`, () => {
      const cases = readCases(suiteFile(release));
      const names = cases.map(({ name }) => name);
      assert.equal(names.length, count);
      return assertCases(cases, { graphOptimizationLevel: level }, expectedCodes(release, names));
    });
  }
}
