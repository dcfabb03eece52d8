// npm run bench: onnxlet beside its peers.
import { cpus } from "node:os";
import { model, sets } from "../tools/models/index.js";
import { installPackages } from "../tools/setup/packages.js";
import { setUp, stop } from "../tools/setup/shell.js";
import { chromiumEngine, nodeEngine } from "./engines.js";
import { gpuMeasure } from "./gpu-measure.js";
import { measures } from "./measures.js";
import { oneOf, readCommandLine, SHARED_USAGE } from "./options.js";

const USAGE = `Usage: npm run bench -- [SET | MODEL]... [OPTION]...

Loads onnxlet and a peer into one engine, checks onnxlet's answer, warms each up for two seconds,
then runs them in turn. A model's speed-up is the median of the pairs' ratios, and a set's is the
geometric mean. Models are downloaded or exported on first use.

  --measure WHAT  speed (default): on the float set unless others are named
                  start: load time, time to the first result and peak memory, in fresh processes
                  scaling: time at ten times the batch, pixels or tokens
                  memory: peak memory on large inputs and on growing ones, in fresh processes
                  nodes: load time at ten times the nodes
  --peer NAME     onnxruntime-web (default); in Chromium, litert (keras set) or wllama (4-bit set)
  --provider webgpu  pair the WebGPU back ends, on the machine's adapter or else on lavapipe:
                  dispatches, memory, host time, time to the first result and time of a run
  --chromium      run in Chromium
  --revectorize   have Node's V8 pair 128-bit operations into 256-bit ones, for both libraries
  --seconds N     time spent on a model's pairs, of which there are at least five (default 5)
  --noise         put onnxruntime-web in onnxlet's place, which shows the machine's noise
  --no-build      time dist/ as it is
${SHARED_USAGE}

Sets:
${Object.entries(sets)
  .map(([set, names]) => `  ${set.padEnd(8)} ${names.join(" ")}`)
  .join("\n")}`;

const { values, positionals, settings } = readCommandLine(USAGE, {
  measure: { type: "string", default: "speed" },
  peer: { type: "string", default: "onnxruntime-web" },
  provider: { type: "string", default: "wasm" },
  chromium: { type: "boolean" },
  revectorize: { type: "boolean" },
  seconds: { type: "string", default: "5" },
  noise: { type: "boolean" },
  "no-build": { type: "boolean" },
});
const kind = oneOf("measure", values.measure, ["speed", "start", "scaling", "memory", "nodes"]);
const peer = oneOf("peer", values.peer, ["onnxruntime-web", "litert", "wllama"]);
const provider = oneOf("provider", values.provider, ["wasm", "webgpu"]);
const isOnGpu = provider === "webgpu";
if (isOnGpu && (kind !== "speed" || values.chromium || peer !== "onnxruntime-web")) {
  stop("--provider webgpu runs in Node beside onnxruntime-web, and takes no --measure");
}
const chosen = isOnGpu ? gpuMeasure : measures[kind];
/** @type {import("./measures.js").Settings} */
const allSettings = {
  ...settings,
  peer,
  provider,
  runtime: values.noise ? "onnxruntime-web" : "onnxlet",
};

/** The only models that the peer has files for, if it does not read ONNX. */
const peerModels = { "onnxruntime-web": undefined, litert: sets.keras, wllama: sets["4-bit"] }[
  peer
];
const named = positionals.flatMap((name) => new Map(Object.entries(sets)).get(name) ?? name);
const models = named.length > 0 ? [...new Set(named)] : (peerModels ?? chosen.models);
if (peerModels && (kind !== "speed" || models.some((name) => !peerModels.includes(name)))) {
  stop(`${peer} is timed only for speed, on ${peerModels.join(", ")}`);
}
if (["start", "memory"].includes(kind) && values.chromium) {
  stop(`--measure ${kind} runs only in Node`);
}
const isInChromium = values.chromium || peerModels;
if (values.revectorize && isInChromium) stop("--revectorize runs only in Node");

for (const name of models) model(name);
installPackages("bench");
if (!values["no-build"] && !values.noise) setUp(process.execPath, ["tools/build.js"]);

const flags = values.revectorize ? ["--experimental-wasm-revectorize"] : [];
const engine = isInChromium ? await chromiumEngine() : nodeEngine(values.node, isOnGpu, flags);
const processor = cpus()[0]?.model;
try {
  const { results, text } = await chosen.measure(
    models,
    (job) => {
      console.error(`Measuring ${[job.model, job.work, job.runtime].filter(Boolean).join(", ")}`);
      return engine.run({ ...allSettings, folder: model(job.model), ...job });
    },
    allSettings,
  );
  const report = { measure: kind, processor, engine: engine.name, ...allSettings, ...results };
  const setting = `${processor}; ${engine.name}; threads: ${settings.threads}; SIMD: ${settings.simd}`;
  console.log(values.json ? JSON.stringify(report, null, 2) : `${setting}\n\n${text}`);
} catch (error) {
  console.error(`onnxlet: ${/** @type {Error} */ (error).message}`);
  process.exitCode = 1;
} finally {
  await engine.close();
}
