// Runs one family's sweeps: node tests/sweeps/run.js FAMILY [REGEX], with tests/README.md's flags.
import { stop } from "../../tools/setup/shell.js";
import { parseCommand, runAndReport } from "../support/command.js";
import { readCases } from "../support/generated.js";
import { families, sweepFile } from "./families.js";

const { values, positionals } = parseCommand();
const [family, pattern] = positionals;
if (!families.includes(family)) stop(`name one of these families: ${families.join(", ")}`);
await runAndReport(readCases(sweepFile(family)), pattern, values);
