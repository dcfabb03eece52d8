// For Deno: webgpu.js JOB, which is the JSON for run-model.js.
import process from "node:process";
import * as ort from "onnxlet";
import "./run-model.js";

console.log(JSON.stringify(await runModel(ort, JSON.parse(process.argv[2]))));
