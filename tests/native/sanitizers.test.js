// The kernel tests, the backend suite and the sweeps under ASan and UBSan.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { codesByName, expectedFailures } from "../backend/expected-failures.js";
import { assertCases } from "../support/assertions.js";
import { OPTIMIZATION_LEVELS } from "../support/cases.js";
import { buildSanitized } from "./build.js";
import { backendCases, sweepCases } from "./cases.js";
import * as native from "./library.js";

const folder = buildSanitized("native-host", "kernel-tests");

test("the kernel tests pass", () => {
  const report = execFileSync(join(folder, "kernel-tests-native"), ["--gtest_brief=1"]);
  assert.match(report.toString(), /PASSED +\] [1-9]/);
});

for (const graphOptimizationLevel of OPTIMIZATION_LEVELS) {
  const options = { graphOptimizationLevel };
  test(`the backend suite passes with optimization "${graphOptimizationLevel}"`, () =>
    assertCases(backendCases(), options, codesByName(expectedFailures), native));
  test(`the sweeps pass with optimization "${graphOptimizationLevel}"`, () =>
    assertCases(sweepCases(), options, {}, native));
}
