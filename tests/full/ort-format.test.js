// The backend suite and the sweeps, as onnxruntime saves them in its .ort format.
import assert from "node:assert/strict";
import { test } from "node:test";
import { expectedFailures } from "../backend/expected-failures.js";
import { suiteFile } from "../backend/suites.js";
import { describeFailure, runCase } from "../support/cases.js";
import { generated, readCases } from "../support/generated.js";
import { library } from "../support/library.js";
import { families, sweepFile } from "../sweeps/families.js";

/** One case in this many is converted. */
const STEP = Number(process.env.ONNXLET_STEP ?? 7);
const EXPECTED = expectedFailures.flatMap(({ names }) => names);

for (const family of ["the backend suite", ...families]) {
  test(`${family} gives onnxruntime's answers from .ort files`, async (t) => {
    const source = families.includes(family) ? sweepFile(family) : suiteFile();
    const originals = new Map(readCases(source).map((each) => [each.name, each]));
    const options = { args: [source, String(STEP)], environment: "onnxruntime" };
    const cases = readCases(generated("ort-format", "tests/support/ort_format.py", options));
    if (cases.length === 0) return t.skip("onnxruntime converts none of them");
    const failures = [];
    for (const each of cases) {
      const failure = await runCase(library, each);
      if (!failure) continue;
      // Where onnxruntime is at fault, the case's own oracle counts.
      const { name, dataSets } = originals.get(each.name.replace(/ \(\w+\)$/, ""));
      if (EXPECTED.includes(name)) continue;
      if (await runCase(library, { ...each, dataSets })) failures.push({ ...each, ...failure });
    }
    t.diagnostic(`${cases.length} files`);
    assert.deepEqual(failures.map(describeFailure), []);
  });
}
