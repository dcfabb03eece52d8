// The measure of --provider webgpu: onnxlet's WebGPU back end beside onnxruntime-web's.
import { sets } from "../tools/models/index.js";
import { geometricMean, median } from "./pairing.js";
import { table } from "./table.js";
import { worksOf } from "./works.js";

/**
 * @import { Job } from "./jobs.js"
 * @import { Measure, Run } from "./measures.js"
 * @typedef {Record<string, number | undefined>} Figures
 */

const FRESH_PROCESSES = 3;
const HEADINGS = {
  dispatches: "dispatches",
  readBacks: "read-backs",
  made: "objects made",
  megabytes: "peak MB",
  hostMs: "host ms",
  startMs: "first result, ms",
  ms: "run, ms",
};

/**
 * @param {Pick<Job, "model" | "work" | "past">} work
 * @param {Job["runtime"]} runtime
 * @param {Run} run
 * @returns {Promise<Figures>}
 */
async function figuresAlone(work, runtime, run) {
  const { model } = work;
  const census = await run({ kind: "census", ...work, runtime });
  const starts = [];
  while (work.work === "run" && starts.length < FRESH_PROCESSES) {
    starts.push((await run({ kind: "start", model, runtime })).startMs);
  }
  const made = census.buffers + census.bindGroups + census.pipelines;
  return {
    ...census,
    made,
    megabytes: census.peakBytes / 1e6,
    startMs: starts.length > 0 ? median(starts) : undefined,
  };
}

/** @type {Measure} */
async function measure(models, run, settings) {
  const { runtime, peer } = settings;
  /** @type {{ model: string, ours: Figures, theirs: Figures }[]} */
  const rows = [];
  for (const work of models.flatMap((model) => worksOf(model, settings))) {
    const ours = await figuresAlone(work, runtime, run);
    const theirs = await figuresAlone(work, /** @type {Job["runtime"]} */ (peer), run);
    ({ ms: ours.ms, peerMs: theirs.ms } = await run({ kind: "speed", ...work }));
    // The null back end computes nothing, so a run that reads shapes back from it may fail.
    const host = await run({ kind: "speed", ...work, isNull: true }).catch(() => ({}));
    ({ ms: ours.hostMs, peerMs: theirs.hostMs } = host);
    rows.push({ model: work.label, ours, theirs });
  }
  const keys = Object.keys(HEADINGS);
  const ratios = Object.fromEntries(
    keys.map((key) => {
      const all = rows.map(({ ours, theirs }) => Number(ours[key]) / Number(theirs[key]));
      return [key, geometricMean(all.filter(Number.isFinite))];
    }),
  );
  const text = table(
    ["model", "runtime", ...Object.values(HEADINGS)],
    [
      ...rows.flatMap(({ model, ours, theirs }) => [
        [model, runtime, ...keys.map((key) => ours[key])],
        ["", peer, ...keys.map((key) => theirs[key])],
      ]),
      ["geometric mean", "ours over theirs", ...keys.map((key) => ratios[key])],
    ],
  );
  return { results: { models: rows, ratios }, text };
}

/** Silero is too small for a GPU. */
export const gpuMeasure = { measure, models: sets.float.filter((name) => name !== "silero-vad") };
