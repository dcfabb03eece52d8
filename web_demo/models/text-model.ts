// Loads a model and its tokenizer from files in the hub's layout. Runs in a worker.
import { Tokenizer } from "@huggingface/tokenizers";
import { InferenceSession, inspect, Tensor } from "onnxlet";
import type { Context } from "../tasks/protocol.ts";
import { download, forgetDownload } from "./download.ts";
import { externalData, fileAt } from "./external-data.ts";
import { fileName } from "./hub.ts";

/** Files from the disk, or the addresses of files to download. */
export type Source = { files: File[] } | { addresses: string[] };

/** What the views read of tokenizer_config.json. */
export interface TokenizerConfig {
  model_max_length?: number;
  chat_template?: string | { name: string; template: string }[];
  bos_token?: string | { content: string } | null;
  eos_token?: string | { content: string } | null;
}

export interface TextModel {
  session: InferenceSession;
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

async function open(files: File[], { report }: Context): Promise<TextModel> {
  report({ text: "Reading the tokenizer" });
  const config = await readJson<TokenizerConfig>("tokenizer_config.json", files);
  const description = await readJson("tokenizer.json", files);
  let tokenizer: Tokenizer;
  try {
    tokenizer = new Tokenizer(description, config);
  } catch (error) {
    throw new Error(`tokenizer.json describes no tokenizer: ${(error as Error).message}`);
  }
  const model = files.findLast(({ name }) => /\.onnx$/i.test(name)) as File;
  const info = await inspect(model);
  const session = await InferenceSession.create(model, {
    externalData: externalData(info.externalData, files),
    onProgress: ({ loaded, total }) =>
      report({ text: "Preparing the weights", share: total && loaded / total }),
  });
  return { session, tokenizer, config, files };
}

export async function loadTextModel(source: Source, context: Context): Promise<TextModel> {
  if ("files" in source) return open(source.files, context);
  const files: File[] = [];
  for (const address of source.addresses) {
    files.push(await download(address, fileName(address), context));
  }
  return open(files, context).catch(async (error) => {
    // Else a damaged download would fail for ever.
    await Promise.all(source.addresses.map(forgetDownload));
    throw error;
  });
}

/** A batch of one sequence, in the type of the model's `input`. */
export function sequence(input: InferenceSession.ValueMetadata, values: number[]): Tensor {
  const isNarrow = input.isTensor && input.type === "int32";
  const data = isNarrow ? Int32Array.from(values) : BigInt64Array.from(values, BigInt);
  return new Tensor(data, [1, values.length]);
}
