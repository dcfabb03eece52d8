// Tells what a model holds, after downloading it if need be. Runs in the worker.
import { inspect, type ModelInfo } from "onnxlet";
import { download } from "../models/download.ts";
import { fileName } from "../models/hub.ts";
import type { Context } from "../tasks/protocol.ts";

export interface Model {
  file: File;
  info: ModelInfo;
  /** The files that came with it. */
  others: File[];
}

export async function openFile({ file, others }: Pick<Model, "file" | "others">): Promise<Model> {
  return { file, info: await inspect(file), others };
}

export async function openAddress(address: string, context: Context): Promise<Model> {
  const file = await download(address, fileName(new URL(address).pathname), context);
  // What is wrong with a File is not blamed on a server, so this is a plain Blob.
  const model: Model = { file, info: await inspect(file.slice()), others: [] };
  const folder = new URL(".", address).href;
  for (const path of model.info.externalData) {
    const beside = new URL(path.split(/[\\/]/).map(encodeURIComponent).join("/"), folder).href;
    // One outside the model's folder is left for the user to add.
    if (beside.startsWith(folder)) model.others.push(await download(beside, path, context));
  }
  return model;
}
