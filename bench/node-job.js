// The process that `nodeEngine` starts: takes a job as its argument, and writes the result as JSON.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { installDawn } from "../tools/webgpu/dawn.js";
import { jobs } from "./jobs.js";
import { installNullBackEnd } from "./null-back-end.js";

/** @type {import("./jobs.js").Job} */
const job = JSON.parse(process.argv[2] ?? "");
if (job.provider === "webgpu") await (job.isNull ? installNullBackEnd(job.work) : installDawn());
const result = await jobs[job.kind](job, (folder) => (file) => readFile(join(folder, file)));
// onnxruntime-web's threads would keep the process alive.
process.stdout.write(JSON.stringify(result), () => process.exit());
