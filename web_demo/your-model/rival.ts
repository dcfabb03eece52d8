// onnxruntime-web, which is fetched from the page's own files when a race first needs it.
import { isTensor, type Value } from "../../js/tensor-io/tensors.ts";
import { POWER_PREFERENCE } from "../models/device.ts";
import { download } from "../models/download.ts";
import { externalData } from "../models/external-data.ts";
import type { Context } from "../tasks/protocol.ts";
import type { Model } from "./open.ts";
import { type Timing, timed, timeRuns } from "./timing.ts";

type Runtime = typeof import("onnxruntime-web");

export interface Rival {
  version: string;
  timing: Timing;
  outputs: Record<string, Value>;
}

/** How onnxlet ran the model, and so how its rival is to. */
export interface Terms {
  provider: keyof typeof FILES;
  threads: number;
}

const FILES = {
  wasm: ["ort.wasm.bundle.min.mjs", "ort-wasm-simd-threaded.wasm"],
  webgpu: ["ort.webgpu.bundle.min.mjs", "ort-wasm-simd-threaded.asyncify.wasm"],
};

async function loadRuntime({ provider, threads }: Terms, context: Context): Promise<Runtime> {
  const folder = new URL("onnxruntime-web/", location.href).href;
  const [script, binary] = FILES[provider];
  const ort: Runtime = await import(folder + script);
  // Fetched here, it does not count in the time that loading the model takes.
  const wasm = await download(folder + binary, "onnxruntime-web", context);
  ort.env.wasm.wasmBinary = await wasm.arrayBuffer();
  ort.env.wasm.numThreads = threads;
  ort.env.webgpu.powerPreference = POWER_PREFERENCE;
  return ort;
}

export async function runRival(
  { file, info, others }: Model,
  terms: Terms,
  values: Map<string, Value>,
  context: Context,
): Promise<Rival> {
  const ort = await loadRuntime(terms, context);
  const feeds = Object.fromEntries(
    [...values].map(([name, value]) => {
      if (!isTensor(value)) throw new Error(`input "${name}" is no tensor`);
      return [
        name,
        new ort.Tensor(value.type as "float32", value.data as Float32Array, value.dims),
      ];
    }),
  );
  context.report({ text: "Loading the model in onnxruntime-web" });
  const [session, load] = await timed(async () =>
    ort.InferenceSession.create(await file.arrayBuffer(), {
      executionProviders: [terms.provider],
      externalData: externalData(info.externalData, others),
    }),
  );
  const run = () => session.run(feeds);
  const { outputs, ...times } = await timeRuns("onnxruntime-web", run, context);
  return { version: ort.env.versions.web ?? "", timing: { load, ...times }, outputs };
}
