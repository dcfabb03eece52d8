// Runs one family: node tests/full/pytorch/run.js FAMILY [REGEX], with tests/README.md's flags.
import { stop } from "../../../tools/setup/shell.js";
import { parseCommand, runAndReport } from "../../support/command.js";
import { families } from "./families.js";
import { judgedCases } from "./oracle.js";

const { values, positionals } = parseCommand();
const [family, pattern] = positionals;
if (!families.includes(family)) stop(`name one of these families: ${families.join(", ")}`);
await runAndReport(judgedCases(family).cases, pattern, values);
