import assert from "node:assert/strict";
import { test } from "node:test";
import { suiteFile } from "../../backend/suites.js";
import { readCases } from "../../support/generated.js";
import { library } from "../../support/library.js";
import { nodesOf } from "../../support/placement.js";

test("at least 1,000 cases of the backend suite dispatch a shader", async (t) => {
  let count = 0;
  for (const testCase of readCases(suiteFile())) {
    const nodes = await nodesOf(library, testCase);
    if (nodes.some(({ device, kernel }) => device === "webgpu" && kernel)) count++;
  }
  t.diagnostic(`${count} do`);
  assert.ok(count >= 1000, `only ${count} do`);
});
