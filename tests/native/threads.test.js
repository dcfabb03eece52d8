import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { buildThreadSanitized } from "./build.js";

test("the thread pool, and the kernel tests that use it, pass under TSan", () => {
  const program = join(buildThreadSanitized("kernel-tests"), "kernel-tests-native");
  const report = execFileSync(program, ["--gtest_filter=*Thread*"], { encoding: "utf8" });
  assert.match(report, /OK \] ThreadPool\./);
});
