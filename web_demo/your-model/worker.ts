// Opens, runs and races the user's model, away from the page's thread.
import { env, InferenceSession, OnnxletError } from "onnxlet";
import { describe, isTensor, type Value } from "../../js/tensor-io/tensors.ts";
import { type Device, isLoss, PROVIDERS, placeOf } from "../models/device.ts";
import { externalData } from "../models/external-data.ts";
import { count } from "../page/figures.ts";
import type { Context } from "../tasks/protocol.ts";
import { serve } from "../tasks/serve.ts";
import { type Agreement, agreementOf } from "./agreement.ts";
import { makeFeeds, shapeInFile, type Wish } from "./feeds.ts";
import { type Model, openAddress, openFile } from "./open.ts";
import { type Output, presentOutput, previewOf } from "./outputs.ts";
import { type NodeTime, nodeTimes } from "./profile.ts";
import { type Ranges, rangesOf } from "./ranges.ts";
import { runRival } from "./rival.ts";
import { snippet } from "./snippet.ts";
import { type Timing, timed, timeRuns } from "./timing.ts";

export interface Trial {
  model: Model;
  wishes: Wish[];
  device: Device;
  threads: number;
  race: boolean;
}

export type Race = { version: string; timing: Timing; agreement: Agreement } | { failure: string };

export interface Result {
  version: string;
  place: string;
  /** Each one's name, type and shape, and its values if they are few. */
  inputs: string[];
  timing: Timing;
  nodes: NodeTime[];
  ranges: Ranges;
  outputs: Output[];
  snippet: string;
  rival?: Race;
}

async function inputText([name, value]: [string, Value]): Promise<string> {
  const isFew = isTensor(value) && value.data.length > 0 && value.data.length <= 4;
  return `${name}, ${describe(value)}${isFew ? ` = ${await previewOf(value)}` : ""}`;
}

function withAdvice(error: unknown): never {
  if (isLoss(error)) throw new Error("the GPU was lost. Run it again, perhaps with smaller inputs");
  if (!(error instanceof OnnxletError && error.code === "INVALID_INPUT")) throw error;
  throw new Error(
    `${error.message}. Change the sizes or values above, or use files for the inputs`,
  );
}

async function run(trial: Trial, context: Context): Promise<Result> {
  const { model } = trial;
  env.wasm.numThreads = trial.threads;
  const open = (options?: InferenceSession.SessionOptions) =>
    InferenceSession.create(model.file, {
      executionProviders: PROVIDERS[trial.device],
      externalData: externalData(model.info.externalData, model.others),
      onProgress: ({ loaded, total }) =>
        context.report({ text: "Preparing the weights", share: total && loaded / total }),
      ...options,
    });
  const [session, load] = await timed(open);
  const values = await makeFeeds(trial.wishes);
  const feeds = Object.fromEntries(values);
  const once = () => session.run(feeds);
  const { outputs, ...times } = await timeRuns("onnxlet", once, context);
  context.report({ text: "Profiling" });
  const nodes = await nodeTimes(session, feeds);
  const profile = await session.profile(feeds);
  const again = trial.race ? await once() : outputs;
  await session.release();
  const { provider } = session;
  const ranges = await rangesOf(profile.nodes, values, async () => {
    const plain = await open({
      executionProviders: [provider],
      graphOptimizationLevel: "disabled",
    });
    context.report({ text: "Looking for the first NaN or infinity" });
    return (await plain.profile(feeds).finally(() => plain.release())).nodes;
  });
  const isOnGpu = provider === "webgpu";
  // What a WebGPU session leaves to the CPU runs on one thread.
  const threads = isOnGpu ? 1 : trial.threads;
  const result: Result = {
    version: env.versions.onnxlet,
    place: `${isOnGpu ? "" : `${count(threads, "thread")} of `}${placeOf(session)}`,
    inputs: await Promise.all([...values].map(inputText)),
    timing: { load, ...times },
    nodes,
    ranges,
    outputs: [],
    snippet: snippet(model, trial.wishes, values, isOnGpu),
  };
  for (const [name, value] of Object.entries(outputs)) {
    result.outputs.push(await presentOutput(name, value));
  }
  if (trial.race) {
    try {
      const { outputs: theirs, ...rival } = await runRival(
        model,
        { provider, threads },
        values,
        context,
      );
      result.rival = { ...rival, agreement: await agreementOf(model.info, outputs, again, theirs) };
    } catch (error) {
      result.rival = { failure: String((error as Error)?.message ?? error) };
    }
  }
  return result;
}

const tasks = {
  openFile,
  openAddress,
  shapeInFile,
  run: (trial: Trial, context: Context) => run(trial, context).catch(withAdvice),
};

export type ModelTasks = typeof tasks;
serve(tasks);
