// Lists where native onnxruntime disagrees with the sweeps' oracles, and with --refused also what
// it cannot run: node tests/sweeps/cross-check.js [--refused] [FAMILY...]
import { parseArgs } from "node:util";
import { describeFailure } from "../support/cases.js";
import { crossCheck } from "../support/cross-check.js";
import { families, sweepFile } from "./families.js";

const options = { refused: { type: "boolean" } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
for (const family of positionals.length > 0 ? positionals : families) {
  const verdicts = crossCheck(sweepFile(family));
  const [agreed, differing, refused] = ["AGREED", "MISMATCH", "REFUSED"].map((wanted) =>
    verdicts.filter(({ code }) => code === wanted),
  );
  for (const each of values.refused ? [...refused, ...differing] : differing) {
    console.log(describeFailure(each));
  }
  console.log(
    `${family}: ${agreed.length} agree, ${differing.length} differ, ${refused.length} refused`,
  );
}
