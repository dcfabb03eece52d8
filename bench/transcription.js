// Whisper in transformers.js, from the samples to the text. Node only.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { timed } from "./pairing.js";
import { importRuntime } from "./runtimes.js";

/**
 * @import { Job } from "./jobs.js"
 * @param {import("./runtimes.js").RuntimeName} name
 * @param {Job} job
 */
export async function transcription(name, job) {
  // Each runtime gets a copy of the library, which takes the one that it finds under this symbol.
  const runtime = await importRuntime(name, job);
  Reflect.set(globalThis, Symbol.for("onnxruntime"), runtime);
  const { pipeline } = await import(`${import.meta.resolve("@huggingface/transformers")}?${name}`);
  // It has pointed the runtime to files on the web.
  runtime.env.wasm.wasmPaths = undefined;
  const { dtype, words } = JSON.parse(readFileSync(join(job.folder, "speech.json"), "utf8"));
  const samples = new Float32Array(
    new Uint8Array(readFileSync(join(job.folder, "speech.f32"))).buffer,
  );
  const options = { dtype, device: "auto", session_options: { executionProviders: ["wasm"] } };
  const transcribe = await pipeline("automatic-speech-recognition", job.folder, options);
  const work = () => transcribe(samples, { language: "en" });
  const { text } = await work();
  const heard = new Set(text.toLowerCase().match(/\w+/g));
  const missed = words.filter((/** @type {string} */ word) => !heard.has(word));
  if (missed.length > words.length / 5) throw new Error(`${job.model} on ${name} hears: ${text}`);
  return timed(work);
}
