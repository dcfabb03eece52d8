// Models in which onnxruntime's optimizer and quantizer, and skl2onnx, have put its own operators.
import { test } from "node:test";
import { assertCases } from "../../support/assertions.js";
import { OPTIMIZATION_LEVELS } from "../../support/cases.js";
import { generated, readCases } from "../../support/generated.js";

const file = generated("converted", "tests/full/registry/converted.py", {
  sources: ["tests/support/sweep.py"],
  environment: "pytorch",
});

for (const each of readCases(file)) {
  for (const level of OPTIMIZATION_LEVELS) {
    test(`${each.name} gives its source's answer with optimization "${level}"`, () =>
      assertCases([each], { graphOptimizationLevel: level }));
  }
}
