// Small PyTorch programs, through both exporters, give what they gave in PyTorch.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertCases } from "../../support/assertions.js";
import { OPTIMIZATION_LEVELS, runCase } from "../../support/cases.js";
import { library } from "../../support/library.js";
import { families } from "./families.js";
import { judgedCases } from "./oracle.js";

const REFUSALS = ["INVALID_MODEL", "INVALID_INPUT"];

for (const family of families) {
  test(`PyTorch's ${family} programs`, async (context) => {
    const { cases, refused, unused } = judgedCases(family);
    const excused = cases.filter(({ note }) => note).length;
    context.diagnostic(
      `${cases.length - excused} cases have PyTorch's answer, ${excused} onnxruntime's, ` +
        `and ${refused.length} are refused`,
    );

    await context.test("need each excuse for an exporter's fault", () =>
      assert.deepEqual(unused, []),
    );
    for (const level of OPTIMIZATION_LEVELS) {
      const options = { graphOptimizationLevel: level };
      await context.test(`give their answers with optimization "${level}"`, () =>
        assertCases(cases, options),
      );
      if (refused.length === 0) continue;
      await context.test(`are refused where the export is broken, with "${level}"`, async () => {
        const accepted = [];
        for (const testCase of refused) {
          const { code = "no error" } = (await runCase(library, testCase, options)) ?? {};
          if (!REFUSALS.includes(code)) accepted.push(`${testCase.name}: ${code}`);
        }
        assert.deepEqual(accepted, []);
      });
    }
  });
}
