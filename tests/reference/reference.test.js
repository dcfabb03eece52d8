import { test } from "node:test";
import { assertCases } from "../support/assertions.js";
import { OPTIMIZATION_LEVELS } from "../support/cases.js";
import { readCases } from "../support/generated.js";

const cases = readCases(new URL("cases.jsonl", import.meta.url));

for (const operator of new Set(cases.flatMap(({ operators }) => operators))) {
  test(`${operator} gives the stored answers of onnx.reference and onnxruntime`, async () => {
    const own = cases.filter(({ operators }) => operators.includes(operator));
    for (const level of OPTIMIZATION_LEVELS)
      await assertCases(own, { graphOptimizationLevel: level });
  });
}
