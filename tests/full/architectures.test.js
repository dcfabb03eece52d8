import assert from "node:assert/strict";
import { test } from "node:test";
import { suiteFile } from "../backend/suites.js";
import { assertCases } from "../support/assertions.js";
import { OPTIMIZATION_LEVELS } from "../support/cases.js";
import { readCases } from "../support/generated.js";

const cases = readCases(suiteFile("architectures"));

test("none of the backend suite's architectures is lost", () => assert.equal(cases.length, 9));

for (const each of cases) {
  for (const level of OPTIMIZATION_LEVELS) {
    test(`${each.name} gives the suite's answer with optimization "${level}"`, () =>
      assertCases([each], { graphOptimizationLevel: level }));
  }
}
