// --measure memory: what runs add to a process's peak, on a large input and on inputs that grow.
import { importRuntime, sessionOptions, timedCase } from "./runtimes.js";
import { table } from "./table.js";

/** @import { Job, Reader } from "./jobs.js" */

/** The shape of each model's largest input. Its last two sizes grow, in a text its length alone. */
const LARGEST = new Map([
  ["unet-photo", [1, 3, 3008, 4000]],
  ["unet-resize", [1, 3, 1500, 2002]],
  ["unet-crop", [1, 3, 1500, 2012]],
  ["ppocr-det", [1, 3, 1536, 2048]],
  ["minilm", [32, 512]],
]);
const GROWTH = [0.3, 0.45, 0.6, 0.8, 0.9];
/** Pictures of these sizes go through all levels of a U-Net or a pyramid. */
const MULTIPLE = 32;
const SAMPLES = 1000;

/** @param {number[]} largest */
function growingTo(largest) {
  const firstAxis = Math.max(largest.length - 2, 1);
  const scaled = (/** @type {number} */ share) =>
    largest.map((size, axis) => {
      return axis < firstAxis ? size : MULTIPLE * Math.round((share * size) / MULTIPLE);
    });
  return [...GROWTH.map(scaled), largest];
}

/** @param {number[]} dims */
const sizeOf = (dims) => dims.reduce((product, size) => product * size);

/**
 * Runs one session on each of the job's shapes, with the first case's elements repeated. It gives
 * the growth of the peak over those runs, and a sample of the last one's first output.
 * @param {Job} job
 * @param {Reader} reader
 */
export async function peak(job, reader) {
  const { shapes = [] } = job;
  const { InferenceSession, Tensor } = await importRuntime(job.runtime, job);
  const session = await InferenceSession.create(`${job.folder}/model.onnx`, sessionOptions(job));
  /** @type {{ inputs: Record<string, any> }} */
  const { inputs } = await timedCase(reader(job.folder));
  const sources = Object.entries(inputs).map(([name, { type, data }]) => {
    const repeated = new data.constructor(Math.max(...shapes.map(sizeOf)));
    for (let i = 0; i < repeated.length; i++) repeated[i] = data[i % data.length];
    return { name, type, repeated };
  });
  const before = process.memoryUsage.rss();
  /** @type {number[]} */
  let sample = [];
  for (const dims of shapes) {
    const feeds = sources.map(({ name, type, repeated }) => {
      return [name, new Tensor(type, repeated.subarray(0, sizeOf(dims)), dims)];
    });
    const { data } = (await session.run(Object.fromEntries(feeds)))[session.outputNames[0]];
    sample = Array.from({ length: SAMPLES }, (_, i) => {
      return data[Math.floor((i * (data.length - 1)) / (SAMPLES - 1))];
    });
    // Outputs that wait to be collected would count as the runtime's.
    data.buffer.transfer(0);
  }
  return { bytes: 1024 * process.resourceUsage().maxRSS - before, sample };
}

/** @param {string} model @param {number[]} found @param {number[]} expected */
function checkSample(model, found, expected) {
  const tolerance = 1e-3 * Math.max(1, ...expected.map(Math.abs));
  if (expected.every((value, i) => Math.abs(Number(found[i] ?? Number.NaN) - value) <= tolerance))
    return;
  throw new Error(`${model} gives a wrong answer on its largest input`);
}

/** @type {import("./measures.js").Measure} */
async function measure(models, run, settings) {
  const rows = [];
  for (const model of models) {
    const largest = LARGEST.get(model);
    if (!largest) throw new Error(`memory is measured on ${[...LARGEST.keys()].join(", ")}`);
    const alone = await run({ kind: "peak", model, shapes: [largest] });
    const growing = await run({ kind: "peak", model, shapes: growingTo(largest) });
    const peer = await run({ kind: "peak", model, shapes: [largest], runtime: "onnxruntime-web" });
    for (const { sample } of [alone, growing]) checkSample(model, sample, peer.sample);
    const peaks = { bytes: alone.bytes, peerBytes: peer.bytes, growingBytes: growing.bytes };
    rows.push({ model, largest, ...peaks });
  }
  const runtimes = [`${settings.runtime}, MB`, `${settings.peer}, MB`];
  const text = table(
    ["model", "input", ...runtimes, "of the peer's", "growing, MB", "of the largest alone"],
    rows.map(({ model, largest, bytes, peerBytes, growingBytes }) => {
      const alone = [bytes / 1e6, peerBytes / 1e6, bytes / peerBytes];
      return [model, largest.join("x"), ...alone, growingBytes / 1e6, growingBytes / bytes];
    }),
  );
  return { results: { models: rows }, text };
}

export const memoryMeasure = { measure, models: [...LARGEST.keys()] };
