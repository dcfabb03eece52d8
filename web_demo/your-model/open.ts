// Tells what a model holds, after downloading it if need be. Runs in the worker.
import { inspect, type ModelInfo } from "onnxlet";
import { inspectFile } from "../models/disk-file.ts";
import { download } from "../models/download.ts";
import { fileName } from "../models/hub.ts";
import type { Context } from "../tasks/protocol.ts";
import { shapelessPorts } from "./shapeless.ts";

export interface Model {
  file: File;
  info: ModelInfo;
  /** The inputs and outputs whose shape is unknown. */
  shapeless: string[];
  /** The files that came with it. */
  others: File[];
}

export async function openFile({ file, others }: Pick<Model, "file" | "others">): Promise<Model> {
  const info = await inspectFile(file);
  return { file, info, shapeless: await shapelessPorts(file, info), others };
}

export async function openAddress(address: string, context: Context): Promise<Model> {
  const file = await download(address, fileName(new URL(address).pathname), context);
  const info = await inspect(file);
  const model: Model = { file, info, shapeless: await shapelessPorts(file, info), others: [] };
  const folder = new URL(".", address).href;
  for (const path of model.info.externalData) {
    const beside = new URL(path.split(/[\\/]/).map(encodeURIComponent).join("/"), folder).href;
    // One outside the model's folder is left for the user to add.
    if (beside.startsWith(folder)) model.others.push(await download(beside, path, context));
  }
  return model;
}
