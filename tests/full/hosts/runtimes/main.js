// For Node, Bun and Deno: main.js import|require ENTRY THREADS
import { createRequire } from "node:module";
import process from "node:process";
import { runSilero } from "./silero.mjs";

const [form, entry, threads] = process.argv.slice(2);
const ort = form === "require" ? createRequire(import.meta.url)(entry) : await import(entry);
const results = await runSilero(ort, "public/silero.onnx", { numThreads: Number(threads) });
console.log(JSON.stringify(results));
