// Loads a model and its tokenizer from files in the hub's layout. Runs in a worker.
import { Tokenizer } from "@huggingface/tokenizers";
import { InferenceSession, inspect, Tensor } from "onnxlet";
import type { Context } from "../tasks/protocol.ts";
import { type Device, isLoss, PROVIDERS } from "./device.ts";
import { inspectFile } from "./disk-file.ts";
import { download, forgetDownload } from "./download.ts";
import { externalData, fileAt } from "./external-data.ts";
import { fileName, isModelName } from "./hub.ts";

/** Files from the disk, or the addresses of files to download. */
export type Source = { files: File[] } | { addresses: string[] };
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

async function open(files: File[], source: Load, { report }: Context): Promise<TextModel> {
  report({ text: "Reading the tokenizer" });
  const config = await readJson<TokenizerConfig>("tokenizer_config.json", files);
  const description = await readJson("tokenizer.json", files);
  let tokenizer: Tokenizer;
  try {
    tokenizer = new Tokenizer(description, config);
  } catch (error) {
    throw new Error(`tokenizer.json describes no tokenizer: ${(error as Error).message}`);
  }
  const model = files.findLast(({ name }) => isModelName(name)) as File;
  const info = await ("files" in source ? inspectFile : inspect)(model);
  const openSession = (options?: InferenceSession.SessionOptions) =>
    InferenceSession.create(model, {
      executionProviders: PROVIDERS[source.device],
      externalData: externalData(info.externalData, files),
      ...options,
    });
  const session = await openSession({
    onProgress: ({ loaded, total }) =>
      report({ text: "Preparing the weights", share: total && loaded / total }),
  });
  return { session, openSession, tokenizer, config, files };
}

export async function loadTextModel(source: Load, context: Context): Promise<TextModel> {
  if ("files" in source) return open(source.files, source, context);
  const files: File[] = [];
  for (const address of source.addresses) {
    files.push(await download(address, fileName(address), context));
  }
  return open(files, source, context).catch(async (error) => {
    // Else a damaged download would fail for ever.
    await Promise.all(source.addresses.map(forgetDownload));
    throw error;
  });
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
