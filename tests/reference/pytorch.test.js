import { test } from "node:test";
import { assertCases } from "../support/assertions.js";
import { OPTIMIZATION_LEVELS } from "../support/cases.js";
import { readCases } from "../support/generated.js";

const cases = readCases(new URL("pytorch.jsonl", import.meta.url));

for (const exporter of ["torchscript", "dynamo"]) {
  for (const level of OPTIMIZATION_LEVELS) {
    test(`${exporter} exports give PyTorch's stored answers with optimization "${level}"`, () => {
      const own = cases.filter(({ name }) => name.startsWith(exporter));
      return assertCases(own, { graphOptimizationLevel: level });
    });
  }
}
