// What the benchmark can measure. Each measure runs jobs, and gives its results and their table.
import { statSync } from "node:fs";
import { join } from "node:path";
import { model, sets } from "../tools/models/index.js";
import { stop } from "../tools/setup/shell.js";
import { memoryMeasure } from "./memory.js";
import { geometricMean, median } from "./pairing.js";
import { table } from "./table.js";
import { worksOf } from "./works.js";

/**
 * @import { Job } from "./jobs.js"
 * @typedef {Pick<Job, "runtime" | "threads" | "simd" | "seconds" | "provider"> & Required<Pick<Job, "peer">>} Settings
 * @typedef {(job: Pick<Job, "kind" | "model"> & Partial<Job>) => Promise<any>} Run
 * @typedef {(models: string[], run: Run, settings: Settings) => Promise<{ results: object, text: string }>} Measure
 */

/** @type {Measure} */
async function speed(models, run, settings) {
  const ggufFolder = settings.peer === "wllama" ? model("smollm2-gguf") : "";
  /** @type {{ model: string, label: string, ms: number, peerMs: number, speedUp: number }[]} */
  const rows = [];
  for (const name of models) {
    for (const work of worksOf(name, settings)) {
      rows.push({ ...work, ...(await run({ kind: "speed", ...work, ggufFolder })) });
    }
  }
  const means = Object.entries(sets)
    .filter(
      ([set, names]) =>
        !["chat", "4-bit", "whisper"].includes(set) && names.every((name) => models.includes(name)),
    )
    .map(([set, names]) => ({ set, ...summary(rows.filter((row) => names.includes(row.model))) }));
  const runs = rows.filter((row) => row.label === row.model);
  if (means.length === 0 && runs.length > 1) means.push({ set: "these", ...summary(runs) });
  const text = table(
    ["model", `${settings.runtime}, ms`, `${settings.peer}, ms`, "speed-up"],
    [
      ...rows.map(({ label, ms, peerMs, speedUp }) => [label, ms, peerMs, speedUp]),
      ...means.map(({ set, mean }) => [`geometric mean of ${set}`, "", "", mean]),
    ],
  );
  return { results: { models: rows, sets: means }, text };
}

/** @param {{ speedUp: number }[]} rows */
function summary(rows) {
  const speedUps = rows.map((row) => row.speedUp);
  return { mean: geometricMean(speedUps), worst: Math.min(...speedUps) };
}

const FRESH_PROCESSES = 7;

/** @type {Measure} */
async function start(models, run, settings) {
  const rows = [];
  for (const name of models) {
    const fileSize = statSync(join(model(name), "model.onnx")).size;
    for (const runtime of /** @type {Job["runtime"][]} */ ([settings.runtime, settings.peer])) {
      /** @type {Record<string, number>[]} */
      const trials = [];
      while (trials.length < FRESH_PROCESSES) {
        trials.push(await run({ kind: "start", model: name, runtime }));
      }
      const of = (/** @type {string} */ key) => median(trials.map((trial) => Number(trial[key])));
      const times = { loadMs: of("loadMs"), startMs: of("startMs") };
      rows.push({ model: name, runtime, ...times, memoryGrowth: of("memoryGrowth"), fileSize });
    }
  }
  const text = table(
    ["model", "runtime", "load, ms", "import to result, ms", "peak growth, MB", "times the file"],
    rows.map(({ model, runtime, loadMs, startMs, memoryGrowth, fileSize }) => {
      return [model, runtime, loadMs, startMs, memoryGrowth / 1e6, memoryGrowth / fileSize];
    }),
  );
  return { results: { models: rows }, text };
}

/** @param {number} scale */
const batch = (scale) => [scale, 3, 224, 224];

/**
 * An input shape at a scale of 1 or 10. MiniLM has 512 positions, and its attention makes ten
 * times the tokens 11.8 times the multiplies.
 * @type {Record<string, (scale: number) => number[]>}
 */
const SHAPES = {
  mobilenetv2: batch,
  resnet18: batch,
  resnet50: batch,
  minilm: (scale) => [1, 48 * scale],
  "ppocr-det": (scale) => (scale === 1 ? [1, 3, 480, 256] : [1, 3, 960, 1280]),
  "ppocr-rec": (scale) => [scale, 3, 48, 320],
};

/** @type {Measure} */
async function scaling(models, run) {
  const rows = [];
  for (const name of models) {
    const shape = SHAPES[name] ?? stop(`scaling is measured on ${Object.keys(SHAPES).join(", ")}`);
    /** @type {[number[], number[]]} */
    const shapes = [shape(1), shape(10)];
    rows.push({ model: name, shapes, ...(await run({ kind: "scaling", model: name, shapes })) });
  }
  const text = table(
    ["model", "input", "ms", "tenfold input", "ms", "growth"],
    rows.map(({ model, shapes: [small, large], ms, tenfoldMs, growth }) => {
      return [model, small.join("x"), ms, large.join("x"), tenfoldMs, growth];
    }),
  );
  return { results: { models: rows }, text };
}

/** @type {Measure} */
async function nodes(models, run) {
  if (models.join() !== "deep") stop("nodes is measured on deep");
  const row = await run({ kind: "nodes", model: "deep" });
  const text = table(
    ["model", "load of 10,000 nodes, ms", "of 100,000, ms", "growth"],
    [["deep", row.ms, row.tenfoldMs, row.growth]],
  );
  return { results: { models: [row] }, text };
}

/** Each measure, and the models that it takes when none are named. */
export const measures = {
  speed: { measure: speed, models: sets.float },
  start: { measure: start, models: ["silero-vad", "minilm", "resnet50", "smollm2-q4"] },
  scaling: { measure: scaling, models: Object.keys(SHAPES) },
  memory: memoryMeasure,
  nodes: { measure: nodes, models: ["deep"] },
};
