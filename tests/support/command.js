// What the commands that run cases by hand have in common.
import { parseArgs } from "node:util";
import { describeFailure, OPTIMIZATION_LEVELS, runCase } from "./cases.js";
import { nodesOf } from "./placement.js";

const options = {
  op: { type: "string" },
  level: { type: "string" },
  supported: { type: "boolean" },
  verbose: { type: "boolean" },
};

export function parseCommand(moreOptions = {}) {
  return parseArgs({ options: { ...options, ...moreOptions }, allowPositionals: true });
}

/** Runs the cases that `pattern` and the flags select, and prints each failure and a summary. */
export async function runAndReport(cases, pattern, { op, level, supported, verbose }) {
  const { isOnGpu, library } = await import("./library.js");
  const wanted = op?.split(",");
  const selected = cases
    .filter(({ name }) => new RegExp(pattern ?? "").test(name))
    .filter(({ operators }) => wanted?.some((type) => operators.includes(type)) ?? true);
  const counts = { passed: 0, failed: 0, unsupported: 0 };
  const fallbacks = new Map();
  let dispatching = 0;
  for (const testCase of selected) {
    if (verbose) console.log(testCase.name, testCase.note);
    let outcome = "passed";
    for (const graphOptimizationLevel of level ? [level] : OPTIMIZATION_LEVELS) {
      const failure = await runCase(library, testCase, { graphOptimizationLevel });
      if (!failure) continue;
      outcome = failure.code === "UNSUPPORTED" ? "unsupported" : "failed";
      const name = `${testCase.name}${graphOptimizationLevel === "disabled" ? "" : " (optimized)"}`;
      const hidden = supported && outcome === "unsupported";
      if (!hidden) console.log(describeFailure({ ...failure, name, note: testCase.note }));
      break;
    }
    counts[outcome]++;
    if (!isOnGpu) continue;
    const nodes = await nodesOf(library, testCase, { graphOptimizationLevel: level });
    if (nodes.some(({ device, kernel }) => device === "webgpu" && kernel)) dispatching++;
    for (const { op, reason } of nodes.filter(({ device }) => device === "wasm")) {
      fallbacks.set(`${op}: ${reason}`, (fallbacks.get(`${op}: ${reason}`) ?? 0) + 1);
    }
  }
  for (const [cause, count] of fallbacks) console.log(`${count} on the CPU, ${cause}`);
  if (isOnGpu) console.log(`${dispatching} cases dispatch a shader`);
  const { passed, failed, unsupported } = counts;
  console.log(
    `${passed} of ${selected.length} passed, ${failed} failed, ${unsupported} unsupported`,
  );
  process.exitCode = passed === 0 || failed > 0 || (unsupported > 0 && !supported) ? 1 : 0;
}
