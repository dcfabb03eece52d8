// Prints what each of these pipelines gives: in-node.js MODELS TASK...
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { runPipeline } from "./pipelines.js";

const [models, ...tasks] = process.argv.slice(2);
const read = (file) => Uint8Array.from(readFileSync(join(models, file))).buffer;
const results = {};
for (const task of tasks) results[task] = await runPipeline(task, models, read);
console.log(JSON.stringify(results));
