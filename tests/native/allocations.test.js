// Fails each allocation of loading and running in turn, for small models of every operator.
import assert from "node:assert/strict";
import { test } from "node:test";
import { expectedFailures } from "../backend/expected-failures.js";
import { decodeValue, OPTIMIZATION_LEVELS } from "../support/cases.js";
import { buildSanitized } from "./build.js";
import { backendCases, smallestCases, sweepCases } from "./cases.js";
import { InferenceSession } from "./library.js";

const RANDOM = /^(Random|Bernoulli|Multinomial|Dropout)/;
const failing = expectedFailures.flatMap(({ names }) => names);
const repeatable = [...backendCases(), ...sweepCases()].filter(
  ({ name, operators }) =>
    !failing.includes(name) &&
    !name.includes("_expanded") &&
    !operators.some((op) => RANDOM.test(op)),
);

buildSanitized("native-host");

for (const level of OPTIMIZATION_LEVELS) {
  test(`a failed allocation gives a clean error with optimization "${level}"`, async () => {
    const faults = [];
    for (const { name, model, dataSets } of smallestCases(repeatable, 1)) {
      const options = { graphOptimizationLevel: level };
      const session = await InferenceSession.create(Buffer.from(model, "base64"), options);
      const feeds = Object.entries(dataSets[0].inputs).map(([key, value]) => [
        key,
        decodeValue(value),
      ]);
      try {
        assert.ok((await session.exhaust(Object.fromEntries(feeds))) > 20);
        await session.release();
      } catch (error) {
        faults.push(`${name}: ${error.message}`);
      }
    }
    assert.deepEqual(faults, []);
  });
}
