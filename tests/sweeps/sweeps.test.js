import { test } from "node:test";
import { assertCases } from "../support/assertions.js";
import { OPTIMIZATION_LEVELS } from "../support/cases.js";
import { readCases } from "../support/generated.js";
import { families, sweepFile } from "./families.js";

for (const family of families) {
  for (const level of OPTIMIZATION_LEVELS) {
    test(`the ${family} sweeps agree with their oracle with optimization "${level}"`, () =>
      assertCases(readCases(sweepFile(family)), { graphOptimizationLevel: level }));
  }
}
