// Loading a model and the inputs that the command line names.
import { readFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { env, InferenceSession, inspect, type ModelInfo, type Progress } from "onnxlet";
import { defaultThreads } from "../core/default-threads.js";
import { adapterName } from "../tensor-io/adapter-name.js";
import { formatOf, type Port, readInput } from "../tensor-io/files.js";
import type { Value } from "../tensor-io/tensors.js";
import { about, type Options, UsageError } from "./command.js";
import { size, status } from "./terminal.js";
import { installWebGpu } from "./webgpu.js";

export const SESSION_OPTIONS = {
  provider: { type: "string" },
  threads: { type: "string" },
  "no-optimize": { type: "boolean" },
} as const;

export const SESSION_HELP = `  --provider NAME     wasm (the default) or webgpu, for which Node needs the package "webgpu"
  --threads N         by default half the cores, at most 4
  --no-optimize       run the graph as the file has it`;

function onProgress({ phase, loaded, total }: Progress): void {
  const doing = phase === "download" ? "Downloading" : "Loading";
  status(`${doing}: ${size(loaded)}${total ? ` of ${size(total)}` : ""}`);
}

export function describeModel(model: string): Promise<ModelInfo> {
  return inspect(model, { onProgress });
}

/** Makes ready what --provider and --threads ask for. */
export async function prepareDevice(options: Options) {
  const provider = options.text("provider") ?? "wasm";
  const threads = options.count("threads");
  if (provider === "wasm")
    return { provider, threads: threads ?? defaultThreads(availableParallelism()) };
  if (provider !== "webgpu")
    throw new UsageError(`--provider takes wasm or webgpu, not "${provider}"`);
  if ((threads ?? 1) > 1)
    throw new UsageError("--provider webgpu runs on one thread; leave out --threads");
  await installWebGpu();
  return { provider, threads: 1 };
}

export async function openSession(model: string, options: Options) {
  const { provider, threads } = await prepareDevice(options);
  env.wasm.numThreads = threads;
  const graphOptimizationLevel = options.flag("no-optimize") ? "disabled" : "all";
  const session = await InferenceSession.create(model, {
    onProgress,
    graphOptimizationLevel,
    extraOutputs: options.list("extra-output"),
    executionProviders: [provider],
  });
  const adapter = provider === "webgpu" ? adapterName(env.webgpu.adapter.info) : undefined;
  const { inputMetadata, outputMetadata } = session;
  // Only `inspect` tells a sequence from a map or an optional.
  const { inputs, outputs } = [...inputMetadata, ...outputMetadata].every((port) => port.isTensor)
    ? { inputs: inputMetadata as Port[], outputs: outputMetadata as Port[] }
    : await describeModel(model);
  return { session, device: { provider, adapter, threads }, inputs, outputs };
}

/** The values of the --input options, by name. */
export async function givenInputs(
  inputs: readonly Port[],
  options: Options,
): Promise<Map<string, Value>> {
  const names = inputs.map(({ name }) => name);
  const values = new Map<string, Value>();
  for (const [name, file] of options.pairs("input", names)) {
    const format = formatOf(file);
    const read = async () => readInput(await readFile(file), format, inputs[names.indexOf(name)]);
    values.set(name, await about(`input "${name}" from ${file}`, read));
  }
  return values;
}
