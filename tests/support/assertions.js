import assert from "node:assert/strict";
import { describeFailure, failuresOf } from "./cases.js";
import { DATA_MOVES, mismatch } from "./compare.js";
import { library } from "./library.js";

/** Checks the type, shape and elements of a tensor, or of those in a sequence, map or optional. */
export function assertTensor(actual, expected, tolerance = DATA_MOVES) {
  const found = mismatch(actual, expected, tolerance);
  if (found) assert.fail(`the value ${found}`);
}

/** Checks that a promise or a function fails with an OnnxletError of this code and message. */
export async function rejectsWith(action, code, message) {
  const attempt = async () => (typeof action === "function" ? action() : action);
  await assert.rejects(attempt, (error) => {
    assert.ok(error instanceof library.OnnxletError, `${error} is no OnnxletError`);
    assert.equal(error.code, code, `expected ${code}, got ${error.code}: ${error.message}`);
    assert.match(error.message, message);
    return true;
  });
}

/** Checks that exactly the cases in `expected` fail, each with the code that it has there. */
export async function assertCases(cases, options, expected = {}, tested = library) {
  assert.notEqual(cases.length, 0, "there are no cases");
  assertFailures(await failuresOf(tested, cases, options), expected, cases.length);
}

/** Like `assertCases`, for what `failuresOf` gave for `count` cases. */
export function assertFailures(failures, expected, count) {
  const surprises = [
    ...failures.filter(({ name, code }) => expected[name] !== code).map(describeFailure),
    ...Object.keys(expected)
      .filter((name) => !failures.some((failure) => failure.name === name))
      .map((name) => `${name}: is listed as a failure, but did not fail`),
  ];
  if (surprises.length === 0) return;
  assert.fail([`${surprises.length} of ${count} cases:`, ...surprises].join("\n"));
}
