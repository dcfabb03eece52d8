import assert from "node:assert/strict";
import { test } from "node:test";
import { assertCases } from "../support/assertions.js";
import { OPTIMIZATION_LEVELS } from "../support/cases.js";
import { readCases } from "../support/generated.js";
import { codesByName, expectedFailures } from "./expected-failures.js";
import { suiteFile } from "./suites.js";

const cases = readCases(suiteFile());

test("no case of the backend suite is lost", () => {
  const counts = {};
  for (const name of new Set(cases.map((each) => each.name))) {
    const [kind] = name.split("/");
    counts[kind] = (counts[kind] ?? 0) + 1;
  }
  assert.deepEqual(counts, {
    node: 1884,
    simple: 23,
    "pytorch-converted": 82,
    "pytorch-operator": 35,
  });
});

for (const level of OPTIMIZATION_LEVELS) {
  test(`only the listed cases of the backend suite fail with optimization "${level}"`, () =>
    assertCases(cases, { graphOptimizationLevel: level }, codesByName(expectedFailures)));
}
