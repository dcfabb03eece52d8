// The stored cases that the native build is tried on.
import { suiteFile } from "../backend/suites.js";
import { readCases } from "../support/generated.js";
import { families, sweepFile } from "../sweeps/families.js";

export const backendCases = () => readCases(suiteFile());
export const sweepCases = () => families.flatMap((family) => readCases(sweepFile(family)));

/** For each operator, the `count` cases that have the fewest bytes. */
export function smallestCases(cases, count) {
  const sized = cases.map((each) => [JSON.stringify(each).length, each]);
  const seen = new Map();
  return sized
    .sort(([a], [b]) => a - b)
    .map(([, each]) => each)
    .filter(({ operators }) => {
      if (operators.every((op) => seen.get(op) >= count)) return false;
      for (const op of operators) seen.set(op, (seen.get(op) ?? 0) + 1);
      return true;
    });
}
