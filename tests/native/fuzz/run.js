// Fuzzes on a corpus that the cache keeps: node tests/native/fuzz/run.js load|run MINUTES [FLAG...]
import { join } from "node:path";
import { cache, stop } from "../../../tools/setup/shell.js";
import { fuzz, seedFromSweeps, seedFromTests, TARGETS } from "./fuzzer.js";

const [target, minutes, ...flags] = process.argv.slice(2);
if (!TARGETS.includes(target) || !(minutes > 0)) stop("give load or run, and the minutes to take");
const folder = join(cache, "fuzz", target);
seedFromSweeps(folder, 60);
seedFromTests(folder);
const time = `-max_total_time=${Math.ceil(minutes * 60)}`;
process.exitCode = fuzz(target, folder, [time, ...flags], "inherit").status ?? 1;
