// Lists where native onnxruntime disagrees with the sweeps' oracles, and with --refused also what
// it cannot run: node tests/sweeps/cross-check.js [--refused] [FAMILY...]
import { parseArgs } from "node:util";
import { describeFailure } from "../support/cases.js";
import { crossCheck, needlessExcuses } from "../support/cross-check.js";
import { families, sweepFile } from "./families.js";

const options = { refused: { type: "boolean" } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
for (const family of positionals.length > 0 ? positionals : families) {
  const verdicts = crossCheck(sweepFile(family));
  const counts = { AGREED: 0, MISMATCH: 0, EXCUSED: 0, REFUSED: 0 };
  for (const each of verdicts) {
    counts[each.code]++;
    const isListed = each.code === "MISMATCH" || (each.code === "REFUSED" && values.refused);
    if (isListed) console.log(describeFailure(each));
  }
  for (const excuse of needlessExcuses(verdicts)) console.log(`needless excuse: ${excuse}`);
  console.log(family, counts);
}
