// Loading a model and the inputs that the command line names.
import { readFile } from "node:fs/promises";
import { availableParallelism } from "node:os";
import { env, InferenceSession, inspect, type ModelInfo, type Progress } from "onnxlet";
import { defaultThreads } from "../core/default-threads.js";
import { formatOf, type Port, readInput } from "../tensor-io/files.js";
import type { Value } from "../tensor-io/tensors.js";
import { about, type Options } from "./command.js";
import { size, status } from "./terminal.js";

export const SESSION_OPTIONS = {
  threads: { type: "string" },
  "no-optimize": { type: "boolean" },
} as const;

export const SESSION_HELP = `  --threads N         by default half the cores, at most 4
  --no-optimize       run the graph as the file has it`;

function onProgress({ phase, loaded, total }: Progress): void {
  const doing = phase === "download" ? "Downloading" : "Loading";
  status(`${doing}: ${size(loaded)}${total ? ` of ${size(total)}` : ""}`);
}

export function describeModel(model: string): Promise<ModelInfo> {
  return inspect(model, { onProgress });
}

export async function openSession(model: string, options: Options) {
  const threads = options.count("threads") ?? defaultThreads(availableParallelism());
  env.wasm.numThreads = threads;
  const graphOptimizationLevel = options.flag("no-optimize") ? "disabled" : "all";
  const session = await InferenceSession.create(model, { onProgress, graphOptimizationLevel });
  const { inputMetadata, outputMetadata } = session;
  // Only `inspect` tells a sequence from a map or an optional.
  const { inputs, outputs } = [...inputMetadata, ...outputMetadata].every((port) => port.isTensor)
    ? { inputs: inputMetadata as Port[], outputs: outputMetadata as Port[] }
    : await describeModel(model);
  return { session, threads, inputs, outputs };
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
