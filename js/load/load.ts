// Leads a model from its source into the runtime, one tensor at a time.

import type {
  InspectOptions,
  ModelInfo,
  ModelSource,
  SessionOptions,
} from "../api/session-types.js";
import { refuseSurplus, type SurplusRule } from "../api/surplus-feeds.js";
import { type Port, readModel } from "../bridge/descriptions.js";
import { currentEngine, type Engine } from "../bridge/engine.js";
import { instanceFor } from "../bridge/instance.js";
import { isOn, warnOnce } from "../core/env.js";
import { listed, OnnxletError } from "../core/error.js";
import type { Choice } from "../gpu/adapters.js";
import { host } from "../hosts/host.js";
import { startLocalLoad } from "../runners/local-loader.js";
import { startProxyLoad, wantsProxy } from "../runners/proxy.js";
import type { Defaults, Loader, LoadSettings, Runner } from "../runners/runner.js";
import { ModelFiles } from "./external-data.js";
import { type Access, MODEL, type OpenFile, open } from "./open.js";
import { checkWatchOptions } from "./options.js";
import { skimIfOrt } from "./ort-format.js";
import { findGpu, gpuRequest, outputsOnGpu } from "./providers.js";
import { makeRoom } from "./room.js";
import { skim } from "./skim.js";
import { Storage } from "./storage.js";
import { Watch } from "./watch.js";
import { refuseModel } from "./wrong-file.js";

/** Bounds the time between reports, and the copies that a Blob or a worker needs. */
const PIECE_BYTES = 1 << 22;

export interface Loaded {
  runner: Runner;
  surplusRule: SurplusRule;
  /** Whether an output is to stay in a GPU buffer. */
  staysOnGpu(name: string): boolean;
  /** Empty unless it asked for WebGPU, and fell back. */
  whyOnCpu: string;
}

/** Opens the model and compiles the wasm side by side, and closes the model after `use`. */
async function withModel<T>(
  model: ModelSource,
  watch: Watch,
  use: (file: OpenFile, engine: Promise<Engine>, access: Access) => Promise<T>,
  starting = currentEngine(),
): Promise<T> {
  const engine = watch.until(starting);
  // Its failure is seen where it is awaited, unless the model fails first.
  engine.catch(() => {});
  const access = { watch, storage: watch.options.cache ? new Storage() : undefined };
  const file = await open(model, MODEL, access);
  try {
    return await use(file, engine, access);
  } catch (error) {
    if ((error as OnnxletError)?.code === "INVALID_MODEL") await access.storage?.forget();
    throw error;
  } finally {
    file.close?.();
  }
}

/** Hands the skimmed model to `parser`, and says what the file is if either refuses it. */
async function parse<T>(file: OpenFile, watch: Watch, parser: (bytes: Uint8Array) => Promise<T>) {
  try {
    return await parser((await skimIfOrt(file, watch)) ?? (await skim(file, watch)));
  } catch (error) {
    return refuseModel(file, error);
  }
}

function settingsOf(options: SessionOptions, defaults: Defaults): LoadSettings {
  return {
    optimize: options.graphOptimizationLevel !== "disabled",
    int8Activations: isOn(options.int8Activations, "int8Activations"),
    dimensions: Object.entries(options.freeDimensionOverrides ?? {}),
    extraOutputs: (options.extraOutputs ?? []).map(String),
    defaults,
  };
}

/** It is no error, since libraries give one set of sizes to all the models of a pipeline. */
function warnOfUnusedSizes({ dimensions }: LoadSettings, inputs: Port[]): void {
  if (dimensions.length === 0) return;
  const symbols = new Set(inputs.flatMap(({ type }) => type.symbols));
  const unused = dimensions.map(([name]) => name).filter((name) => !symbols.has(name));
  if (unused.length === 0) return;
  warnOnce(
    `ignoring ${listed(unused)} in freeDimensionOverrides; ` +
      `the symbolic dimensions of the model's inputs are ${listed([...symbols])}`,
  );
}

async function readWeights(loader: Loader, files: ModelFiles, watch: Watch): Promise<void> {
  const total = loader.storedBytes;
  let loaded = 0;
  watch.report("load", loaded, total);
  const advance = () => loader.advance(files.size);
  for (let read = await advance(); read; read = await advance()) {
    const file = await files.fileFor(read);
    for (let done = 0; done < read.length; done += PIECE_BYTES) {
      const length = Math.min(PIECE_BYTES, read.length - done);
      await loader.fill(done, length, file, read.offset + done);
      file.spend?.(read.offset + done, length);
      loaded += length;
      if (loaded < total) watch.report("load", loaded, total);
      await watch.pace();
    }
  }
  if (total > 0) watch.report("load", total, total);
  await watch.pace();
}

/** What the attempts to load one model have in common. Its files are opened only once. */
interface Loading {
  file: OpenFile;
  files: ModelFiles;
  options: SessionOptions;
  defaults: Defaults;
  watch: Watch;
}

async function loadWith(
  { file, files, options, defaults, watch }: Loading,
  engine: Promise<Engine>,
  gpu?: Choice,
): Promise<Loaded> {
  const start = wantsProxy() && !gpu?.needsThisThread ? startProxyLoad : startLocalLoad;
  const settings = { ...settingsOf(options, defaults), gpu };
  let surplusRule = refuseSurplus;
  const loader = await parse(file, watch, async (bytes) => {
    if (host.surplusRule) surplusRule = host.surplusRule(bytes);
    return start(await engine, bytes, settings, watch);
  });
  let runner: Runner | undefined;
  try {
    await makeRoom(loader, Boolean(gpu));
    await readWeights(loader, files, watch);
    runner = await loader.finish();
    if (gpu) await watch.until(runner.warmUp());
    warnOfUnusedSizes(settings, runner.inputs);
    const staysOnGpu = runner.lendsBuffers ? outputsOnGpu(options) : () => false;
    return { runner, surplusRule, staysOnGpu, whyOnCpu: "" };
  } catch (error) {
    runner?.release();
    if (!(error instanceof OnnxletError) || error.code !== "OUT_OF_MEMORY") throw error;
    const weights = `${Math.ceil(loader.storedBytes / 2 ** 20)} MB of weights`;
    const message = `${file.name}, with ${weights}, is too large: ${error.message}`;
    throw new OnnxletError(error.code, message, { cause: error });
  } finally {
    loader.drop();
  }
}

/** `defaults` are inputs with initializers that are to be fed, and the seal of the first load. */
export async function load(
  model: ModelSource,
  options: SessionOptions,
  defaults: Defaults = [[], ""],
): Promise<Loaded> {
  const watch = new Watch(options);
  const request = gpuRequest(options);
  let obstacle: OnnxletError | undefined;
  // The runtime also refuses a model that the GPU would not speed up.
  const fallBack = (error: unknown): undefined => {
    if (!request?.mayFallBack || !(error instanceof OnnxletError)) throw error;
    obstacle = error;
  };
  const gpu = request && (await watch.until(findGpu(request)).catch(fallBack));
  const use = async (file: OpenFile, engine: Promise<Engine>, access: Access) => {
    const files = new ModelFiles(file, options.externalData || [], access);
    const loading = { file, files, options, defaults, watch };
    try {
      const onGpu = gpu && (await loadWith(loading, engine, gpu).catch(fallBack));
      if (onGpu) return onGpu;
      const onCpu = await loadWith(loading, gpu ? watch.until(currentEngine()) : engine);
      if (obstacle && obstacle.code !== "UNSUPPORTED") {
        warnOnce(`running on the CPU, since ${obstacle.message}`);
      }
      return { ...onCpu, whyOnCpu: obstacle?.message ?? "" };
    } finally {
      files.close();
    }
  };
  return withModel(model, watch, use, currentEngine(gpu !== undefined));
}

export async function inspect(model: ModelSource, options?: InspectOptions): Promise<ModelInfo> {
  const watch = new Watch(checkWatchOptions(options ?? {}));
  return withModel(model, watch, (file, engine) =>
    parse(file, watch, async (bytes) => {
      const { wire } = await instanceFor(await engine);
      return readModel(wire.begin().putBytes(bytes).call("inspect"));
    }),
  );
}
