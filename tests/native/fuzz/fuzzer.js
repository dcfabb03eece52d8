// Seeds and runs the libFuzzer targets, "load" and "run".
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { root, run } from "../../../tools/setup/shell.js";
import { decodeValue } from "../../support/cases.js";
import { buildSanitized } from "../build.js";
import { smallestCases, sweepCases } from "../cases.js";
import { MOST_BYTES, writeSeed } from "./seed.js";

export const TARGETS = ["load", "run"];
/** Their models are made to be large or broken. */
const COSTLY = ["limits.test.js", "small-files.test.js", "damaged-files.test.js"];

/** Writes the smallest sweep cases of each operator to a folder. */
export function seedFromSweeps(folder, count) {
  mkdirSync(folder, { recursive: true });
  for (const { model, dataSets } of smallestCases(sweepCases(), count)) {
    const feeds = Object.entries(dataSets[0].inputs).map(([name, value]) => [
      name,
      decodeValue(value),
    ]);
    writeSeed(folder, Buffer.from(model, "base64"), Object.fromEntries(feeds));
  }
}

/** Adds the models of the tests that reach the optimizer's rules, subgraphs and rare paths. */
export function seedFromTests(folder) {
  const files = ["tests/ops", "tests/passes", "tests/runtime"].flatMap((place) =>
    readdirSync(join(root, place), { recursive: true })
      .filter((name) => name.endsWith(".test.js") && !COSTLY.includes(basename(name)))
      .map((name) => join(place, name)),
  );
  const recorder = join(root, "tests/native/fuzz/recorder.js");
  const env = { ...process.env, ONNXLET_PEER: recorder, ONNXLET_SEEDS: folder };
  run(process.execPath, ["--test", "--test-reporter=dot", ...files], { env });
}

/** Grows the corpus in `folder`. An input that shows a fault is written beside that. */
export function fuzz(target, folder, flags, stdio) {
  const program = join(buildSanitized(`fuzz-${target}`), `fuzz-${target}`);
  const limits = [`-max_len=${MOST_BYTES}`, "-timeout=25", "-rss_limit_mb=2048"];
  const env = {
    ...process.env,
    ASAN_OPTIONS: "allocator_may_return_null=1:quarantine_size_mb=16:malloc_context_size=4",
  };
  // With so many features, the entropic schedule takes longer than the models do. And
  // several changes at once rarely leave a model that runs.
  const search = ["-entropic=0", `-mutate_depth=${target === "run" ? 1 : 5}`];
  const args = [...limits, ...search, `-artifact_prefix=${folder}-`, ...flags, folder];
  return spawnSync(program, args, { env, stdio, encoding: "utf8", maxBuffer: Infinity });
}
