import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { folderWith } from "../api/surroundings.js";
import { fuzz, seedFromSweeps, TARGETS } from "./fuzz/fuzzer.js";

for (const target of TARGETS) {
  test(`a short seeded pass of the fuzzer "${target}" finds nothing`, (t) => {
    const folder = join(folderWith(t), "corpus");
    seedFromSweeps(folder, 2);
    const { status, stderr } = fuzz(target, folder, ["-seed=1", "-runs=10000", "-reload=0"]);
    assert.equal(status, 0, stderr.slice(-6000));
    assert.match(stderr, /Done 10000 runs/);
  });
}
