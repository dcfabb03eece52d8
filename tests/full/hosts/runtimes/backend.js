// The backend suite on one of the wasm files: backend.js BUILD
import { readFileSync } from "node:fs";
import * as ort from "onnxlet";
import { failuresOf, parseCases } from "./support/cases.js";

const build = process.argv[2];
ort.env.wasm.url = import.meta.resolve(`onnxlet/onnxlet-${build}.wasm`);
ort.env.wasm.numThreads = build.endsWith("threads") ? 2 : 1;
const cases = parseCases(readFileSync("backend.jsonl", "utf8"));
console.log(JSON.stringify({ count: cases.length, failures: await failuresOf(ort, cases) }));
