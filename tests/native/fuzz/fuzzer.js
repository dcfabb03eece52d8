// Seeds and runs the libFuzzer targets, "load" and "run".
import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { decodeValue } from "../../support/cases.js";
import { ModelProto, tensorProto } from "../../support/model.js";
import { buildSanitized } from "../build.js";
import { smallestCases, sweepCases } from "../cases.js";

export const TARGETS = ["load", "run"];
const MOST_BYTES = 16_384;

/** A case's model with its feeds as initializers, as run.cpp takes it. */
function seedOf({ model, dataSets: [{ inputs }] }) {
  const initializer = Object.entries(inputs)
    .filter(([, value]) => value?.type)
    .map(([name, value]) => tensorProto(name, decodeValue(value)));
  // Messages that follow each other are read as one.
  const feeds = ModelProto.encode(ModelProto.fromObject({ graph: { initializer } })).finish();
  return Buffer.concat([Buffer.from(model, "base64"), feeds]);
}

/** Writes the smallest sweep cases of each operator to a folder. */
export function writeSeeds(folder, count) {
  mkdirSync(folder, { recursive: true });
  const seeds = smallestCases(sweepCases(), count).map(seedOf);
  for (const [index, seed] of seeds.entries()) {
    if (seed.length <= MOST_BYTES) writeFileSync(join(folder, `seed-${index}`), seed);
  }
}

/** Grows the corpus in `folder`. An input that shows a fault is written beside that. */
export function fuzz(target, folder, flags, stdio) {
  const program = join(buildSanitized(`fuzz-${target}`), `fuzz-${target}`);
  const limits = [`-max_len=${MOST_BYTES}`, "-timeout=25", "-rss_limit_mb=2048"];
  const env = { ...process.env, ASAN_OPTIONS: "allocator_may_return_null=1:quarantine_size_mb=16" };
  // With so many features, the entropic schedule takes longer than the models do. And
  // several changes at once rarely leave a model that runs.
  const search = ["-entropic=0", `-mutate_depth=${target === "run" ? 1 : 5}`];
  const args = [...limits, ...search, `-artifact_prefix=${folder}-`, ...flags, folder];
  return spawnSync(program, args, { env, stdio, encoding: "utf8", maxBuffer: Infinity });
}
