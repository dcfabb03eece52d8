// The backend suite for hosts other than the test's own process.
import assert from "node:assert/strict";
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../../tools/setup/shell.js";
import { codesByName, expectedFailures } from "../../backend/expected-failures.js";
import { suiteFile } from "../../backend/suites.js";
import { assertFailures } from "../../support/assertions.js";

/** Gives a project backend.jsonl, and support/cases.js, which runs it. */
export function withBackendSuite(project) {
  for (const file of ["cases.js", "compare.js", "element-types.js"]) {
    cpSync(join(root, "tests/support", file), join(project, "support", file));
  }
  symlinkSync(suiteFile(), join(project, "backend.jsonl"));
  return project;
}

/** Checks that a host ran every case, and that only the listed ones failed. */
export function assertBackendSuite({ count, failures }) {
  assert.equal(count, readFileSync(suiteFile(), "latin1").trim().split("\n").length);
  assertFailures(failures, codesByName(expectedFailures), count);
}
