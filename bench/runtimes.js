// onnxlet and onnxruntime-web, which share an API, set up alike.
import { checkOutputs } from "../tools/models/agreement.js";
import { readCases, readValues, toFeeds } from "../tools/models/cases.js";
import { cacheOf } from "../tools/models/decoding.js";

/**
 * @import { Read } from "../tools/models/cases.js"
 * @import { Job } from "./jobs.js"
 * @typedef {"onnxlet" | "onnxruntime-web"} RuntimeName
 * @typedef {{ env: any, InferenceSession: any, Tensor: new (type: any, data: any, dims: number[]) => any }} Runtime
 */

const MODULES = {
  onnxlet: typeof process === "undefined" ? "../dist/index.js" : "../dist/node.js",
  "onnxruntime-web": "onnxruntime-web",
};

/** @param {RuntimeName} name @param {Job} job @returns {Promise<Runtime>} */
export async function importRuntime(name, { threads, simd, provider }) {
  const suffix = provider === "webgpu" && name !== "onnxlet" ? "/webgpu" : "";
  const runtime = await import(MODULES[name] + suffix);
  runtime.env.logLevel = "error";
  runtime.env.wasm.numThreads = threads;
  if (name === "onnxlet" && simd === "fixed") runtime.env.wasm.simd = simd;
  return runtime;
}

/** @param {Job} job @param {Record<string, unknown>} [inputs] */
export function sessionOptions({ provider, work }, inputs = {}) {
  if (provider !== "webgpu") return { logSeverityLevel: 3 };
  const caches = work === "token" ? Object.keys(cacheOf(inputs)) : [];
  const locations = caches.map((name) => [
    name.replace("past_key_values", "present"),
    "gpu-buffer",
  ]);
  return {
    logSeverityLevel: 3,
    executionProviders: [provider],
    preferredOutputLocation: Object.fromEntries(locations),
  };
}

/** The inputs of a model's first case, and native onnxruntime's outputs. @param {Read} read */
export async function timedCase(read) {
  const [first] = await readCases(read);
  if (!first) throw new Error("the model has no cases");
  return {
    inputs: await readValues(read, first.inputs),
    readOutputs: () => readValues(read, first.outputs),
  };
}

/**
 * A session and its feeds. onnxlet's answer is checked: a wrong one is not worth timing.
 * @param {RuntimeName} name
 * @param {Job} job
 * @param {Read} read
 */
export async function open(name, job, read) {
  const { InferenceSession, Tensor } = await importRuntime(name, job);
  const { inputs, readOutputs } = await timedCase(read);
  const session = await InferenceSession.create(
    await read("model.onnx"),
    sessionOptions(job, inputs),
  );
  const feeds = toFeeds(Tensor, inputs);
  if (name === "onnxlet" && !job.isNull) {
    const outputs = await session.run(feeds);
    for (const output of Object.values(outputs)) await output.getData?.(true);
    checkOutputs(job.model, outputs, await readOutputs());
  }
  return { session, feeds, Tensor };
}
