// Opens, runs and races the user's model, away from the page's thread.
import { env, InferenceSession } from "onnxlet";
import { describe, isTensor, type Value } from "../../js/tensor-io/tensors.ts";
import { type Device, PROVIDERS, placeOf } from "../models/device.ts";
import { externalData } from "../models/external-data.ts";
import { count } from "../page/figures.ts";
import type { Context } from "../tasks/protocol.ts";
import { serve } from "../tasks/serve.ts";
import { type Choices, makeFeeds } from "./feeds.ts";
import { type Model, openAddress, openFile } from "./open.ts";
import { type Output, presentOutput } from "./outputs.ts";
import { type NodeTime, nodeTimes } from "./profile.ts";
import { type Rival, runRival } from "./rival.ts";
import { snippet } from "./snippet.ts";
import { type Timing, timed, timeRuns } from "./timing.ts";

export interface Trial extends Choices {
  model: Model;
  device: Device;
  threads: number;
  race: boolean;
}

export interface Result {
  version: string;
  place: string;
  /** Each one's name, type and shape. */
  inputs: string[];
  timing: Timing;
  nodes: NodeTime[];
  outputs: Output[];
  snippet: string;
  rival?: Rival | { failure: string };
}

function shapesOf(values: Map<string, Value>): Map<string, readonly number[]> {
  return new Map([...values].map(([name, value]) => [name, isTensor(value) ? value.dims : []]));
}

async function run(trial: Trial, context: Context): Promise<Result> {
  const { model } = trial;
  env.wasm.numThreads = trial.threads;
  const [session, load] = await timed(() =>
    InferenceSession.create(model.file, {
      executionProviders: PROVIDERS[trial.device],
      externalData: externalData(model.info.externalData, model.others),
      onProgress: ({ loaded, total }) =>
        context.report({ text: "Preparing the weights", share: total && loaded / total }),
    }),
  );
  const values = await makeFeeds(model.info.inputs, trial);
  const feeds = Object.fromEntries(values);
  const { outputs, ...times } = await timeRuns("onnxlet", () => session.run(feeds), context);
  context.report({ text: "Profiling" });
  const nodes = await nodeTimes(session, feeds);
  await session.release();
  const { provider } = session;
  const isOnGpu = provider === "webgpu";
  // What a WebGPU session leaves to the CPU runs on one thread.
  const threads = isOnGpu ? 1 : trial.threads;
  const result: Result = {
    version: env.versions.onnxlet,
    place: `${isOnGpu ? "" : `${count(threads, "thread")} of `}${placeOf(session)}`,
    inputs: [...values].map(([name, value]) => `${name}, ${describe(value)}`),
    timing: { load, ...times },
    nodes,
    outputs: [],
    snippet: snippet(model, shapesOf(values), isOnGpu),
  };
  for (const [name, value] of Object.entries(outputs)) {
    result.outputs.push(await presentOutput(name, value));
  }
  if (trial.race) {
    result.rival = await runRival(model, { provider, threads }, values, outputs, context).catch(
      (error) => ({
        failure: String(error?.message ?? error),
      }),
    );
  }
  return result;
}

const tasks = { openFile, openAddress, run };

export type ModelTasks = typeof tasks;
serve(tasks);
