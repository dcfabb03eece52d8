// Runs cases of the backend suite: node tests/backend/run.js [REGEX], with tests/README.md's flags.
import { parseCommand, runAndReport } from "../support/command.js";
import { readCases } from "../support/generated.js";
import { suiteFile } from "./suites.js";

const { values, positionals } = parseCommand({ suite: { type: "string" } });
await runAndReport(readCases(suiteFile(values.suite)), positionals[0], values);
