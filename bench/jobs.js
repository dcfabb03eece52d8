// One measurement of one model. Each gets a process or a page of its own.
import { checkOutputs } from "../tools/models/agreement.js";
import { toFeeds } from "../tools/models/cases.js";
import { startCensus } from "../tools/webgpu/census.js";
import { peak } from "./memory.js";
import { pair, timed } from "./pairing.js";
import { importRuntime, open, sessionOptions, timedCase } from "./runtimes.js";
import { nextToken, oneRun, PROMPT_TOKENS, prompt, prose, resized } from "./workloads.js";

/**
 * @import { Read } from "../tools/models/cases.js"
 * @import { RuntimeName } from "./runtimes.js"
 * @typedef {object} Job
 * @property {keyof typeof jobs} kind
 * @property {string} model
 * @property {string} folder Its path in Node, its address in a page.
 * @property {RuntimeName} runtime
 * @property {number} threads
 * @property {string} simd
 * @property {number} seconds
 * @property {RuntimeName | "litert" | "wllama"} [peer]
 * @property {"run" | "token" | "prompt" | "transcript"} [work]
 * @property {number} [past] The tokens before a "token".
 * @property {"wasm" | "webgpu"} [provider]
 * @property {boolean} [isNull] Whether it runs on Dawn's null back end, which computes nothing.
 * @property {string} [ggufFolder]
 * @property {number[][]} [shapes]
 * @typedef {(folder: string) => Read} Reader
 */

/** @param {RuntimeName} runtime @param {Job} job @param {Read} read */
async function sessionWork(runtime, job, read) {
  if (job.work === "transcript")
    return (await import("./transcription.js")).transcription(runtime, job);
  const opened = await open(runtime, job, read);
  if (job.work === "prompt") return prompt(opened, (await prose(read, PROMPT_TOKENS)).tokens);
  return job.work === "token" ? nextToken(opened, job.past ?? 0) : oneRun(opened);
}

/** @param {Job} job @param {Reader} reader */
async function peerWork(job, reader) {
  const { peer = "onnxruntime-web", ggufFolder = "" } = job;
  const read = reader(job.folder);
  if (peer === "litert") return (await import("./litert.js")).litertRun(job, read);
  if (peer !== "wllama") return sessionWork(peer, job, read);
  return (await import("./wllama.js")).wllamaWork(
    job,
    read,
    await reader(ggufFolder)("model.gguf"),
  );
}

/** @param {Job} job @param {Reader} reader */
async function speed(job, reader) {
  const ours = await sessionWork(job.runtime, job, reader(job.folder));
  const { firstMs, secondMs, ratio, pairs } = await pair(ours, await peerWork(job, reader), job);
  return { ms: firstMs, peerMs: secondMs, speedUp: ratio, pairs };
}

/**
 * One session takes both shapes in turn, so the cost of a change of shape is in the times.
 * @param {Job} job
 * @param {Reader} reader
 */
async function scaling(job, reader) {
  const opened = await open(job.runtime, job, reader(job.folder));
  const [small = [], large = []] = job.shapes ?? [];
  const { firstMs, secondMs, ratio } = await pair(
    resized(opened, small),
    resized(opened, large),
    job,
  );
  return { ms: firstMs, tenfoldMs: secondMs, growth: ratio };
}

/** @param {Job} job @param {Reader} reader */
async function nodes(job, reader) {
  const read = reader(job.folder);
  await open(job.runtime, job, read);
  const { InferenceSession } = await importRuntime(job.runtime, job);
  const loading = (/** @type {Uint8Array} */ bytes) =>
    timed(async () => (await InferenceSession.create(bytes)).release());
  const [tenth, whole] = [await read("tenth.onnx"), await read("model.onnx")];
  const { firstMs, secondMs, ratio } = await pair(loading(tenth), loading(whole), job);
  return { ms: firstMs, tenfoldMs: secondMs, growth: ratio };
}

/**
 * From import to first result, with the model read from its file. Node only.
 * @param {Job} job
 * @param {Reader} reader
 */
async function start(job, reader) {
  const { inputs, readOutputs } = await timedCase(reader(job.folder));
  const memoryBefore = process.memoryUsage.rss();
  const begun = performance.now();
  const { InferenceSession, Tensor } = await importRuntime(job.runtime, job);
  const imported = performance.now();
  // The peer's WebGPU build is for pages, and opens no path.
  const isOnGpu = job.provider === "webgpu";
  const source = isOnGpu ? await reader(job.folder)("model.onnx") : `${job.folder}/model.onnx`;
  const session = await InferenceSession.create(source, sessionOptions(job));
  const loadMs = performance.now() - imported;
  const outputs = await session.run(toFeeds(Tensor, inputs));
  const startMs = performance.now() - begun;
  const memoryGrowth = 1024 * process.resourceUsage().maxRSS - memoryBefore;
  if (job.runtime === "onnxlet") checkOutputs(job.model, outputs, await readOutputs());
  return { loadMs, startMs, memoryGrowth };
}

/**
 * Each node with its least time over several runs, which a busy machine disturbs least.
 * @param {Job} job
 * @param {Reader} reader
 */
async function profile(job, reader) {
  const { InferenceSession, Tensor } = await importRuntime(job.runtime, job);
  const session = await InferenceSession.create(`${job.folder}/model.onnx`, sessionOptions(job));
  const { inputs, readOutputs } = await timedCase(reader(job.folder));
  const feeds = toFeeds(Tensor, inputs);
  const { outputs, nodes } = await session.profile(feeds);
  const end = performance.now() + 1000 * job.seconds;
  for (let runs = 0; runs < 4 || performance.now() < end; runs++) {
    for (const [index, { duration }] of (await session.profile(feeds)).nodes.entries()) {
      nodes[index].duration = Math.min(nodes[index].duration, duration);
    }
  }
  try {
    checkOutputs(job.model, outputs, await readOutputs());
    return { nodes };
  } catch (error) {
    return { nodes, problem: String(error) };
  }
}

/**
 * What the work asks of WebGPU when it is done again, and the most memory held there by then.
 * @param {Job} job
 * @param {Reader} reader
 */
async function census(job, reader) {
  const { memory, during } = startCensus();
  const work = await sessionWork(job.runtime, job, reader(job.folder));
  await work();
  return { ...(await during(work)), peakBytes: memory.peakBytes };
}

export const jobs = { census, speed, scaling, peak, nodes, start, profile };
