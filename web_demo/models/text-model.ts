// Loads a model and its tokenizer from files in the hub's layout. Runs in a worker.
import { Tokenizer } from "@huggingface/tokenizers";
import { InferenceSession, inspect, Tensor } from "onnxlet";
import type { Context } from "../tasks/protocol.ts";
import { type Device, isLoss, PROVIDERS } from "./device.ts";
import { download, downloadStep, fetchDiscreetly } from "./download.ts";
import { externalData, fileAt } from "./external-data.ts";
import { type Addresses, fileName, isModelName } from "./hub.ts";
import { keepFile, keptFile } from "./kept-files.ts";

/** Files from the disk, or the addresses of files to download. */
export type Source = { files: File[] } | { addresses: Addresses };
export type Load = Source & { device: Device };

/** What the views read of tokenizer_config.json. */
export interface TokenizerConfig {
  model_max_length?: number;
  chat_template?: string | { name: string; template: string }[];
  bos_token?: string | { content: string } | null;
  eos_token?: string | { content: string } | null;
}

export interface TextModel {
  session: InferenceSession;
  openSession(): Promise<InferenceSession>;
  tokenizer: Tokenizer;
  config: TokenizerConfig;
  /** At least those that are not the model or its weights. */
  files: File[];
}

/** An absent file reads as an empty object. */
export async function readJson<Content>(name: string, files: File[]): Promise<Partial<Content>> {
  const text = (await fileAt(name, files)?.text()) ?? "{}";
  try {
    return { ...JSON.parse(text) };
  } catch (error) {
    throw new Error(`${name} is not valid JSON: ${(error as Error).message}`);
  }
}

async function open(
  model: File | string,
  options: InferenceSession.SessionOptions,
  files: File[],
  { report }: Context,
): Promise<TextModel> {
  report({ text: "Reading the tokenizer" });
  const config = await readJson<TokenizerConfig>("tokenizer_config.json", files);
  const description = await readJson("tokenizer.json", files);
  let tokenizer: Tokenizer;
  try {
    tokenizer = new Tokenizer(description, config);
  } catch (error) {
    throw new Error(`tokenizer.json describes no tokenizer: ${(error as Error).message}`);
  }
  const name = typeof model === "string" ? fileName(model) : model.name;
  const session = await InferenceSession.create(model, {
    ...options,
    onProgress: ({ phase, loaded, total }) =>
      report(
        phase === "download"
          ? downloadStep(name, loaded, total)
          : { text: "Preparing the weights", share: total && loaded / total },
      ),
  });
  const openSession = () => InferenceSession.create(model, options);
  return { session, openSession, tokenizer, config, files };
}

/** The server's file, since the library follows a change of the model too, or else the kept one. */
function latest(address: string, context: Context): Promise<File> {
  const name = fileName(address);
  return download(address, name, context).catch(async (error) => {
    const kept = await keptFile(address);
    if (!kept) throw error;
    return new File([await kept.blob()], name);
  });
}

export async function loadTextModel(source: Load, context: Context): Promise<TextModel> {
  const executionProviders = PROVIDERS[source.device];
  if ("files" in source) {
    const { files } = source;
    const model = files.findLast(({ name }) => isModelName(name)) as File;
    const weights = externalData((await inspect(model)).externalData, files);
    return open(model, { executionProviders, externalData: weights }, files, context);
  }
  const { model, others } = source.addresses;
  const files = await Promise.all(others.map((address) => latest(address, context)));
  const options = { executionProviders, cache: true, fetch: fetchDiscreetly };
  const loaded = await open(model, options, files, context);
  // Only now, since the page takes them as the sign that it has the model.
  await Promise.all(others.map((address, at) => keepFile(address, files[at])));
  return loaded;
}

/** Runs `task`. If the GPU is lost on the way, it gives `model` a new session, and starts over. */
export async function outlastingLoss<Result>(
  model: TextModel,
  task: (wasLost: boolean) => Promise<Result>,
): Promise<Result> {
  try {
    return await task(false);
  } catch (error) {
    if (!isLoss(error)) throw error;
    const lost = model.session;
    model.session = await model.openSession();
    await lost.release();
    return task(true);
  }
}

/** A batch of one sequence, in the type of the model's `input`. */
export function sequence(input: InferenceSession.ValueMetadata, values: number[]): Tensor {
  const isNarrow = input.isTensor && input.type === "int32";
  const data = isNarrow ? Int32Array.from(values) : BigInt64Array.from(values, BigInt);
  return new Tensor(data, [1, values.length]);
}
