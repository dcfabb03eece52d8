// Models that come from the disk.
import { inspect, type ModelInfo } from "onnxlet";

/** What the library says of such a file is meant for a download, and blames its server. */
const TEXT = / is (JSON|XML|text|an HTML page)[,.] .*server/s;

export async function inspectFile(file: File): Promise<ModelInfo> {
  try {
    return await inspect(file);
  } catch (error) {
    const [, kind] = (error as Error).message.match(TEXT) ?? [];
    if (!kind) throw error;
    throw new Error(`it is ${kind}, not an ONNX model. Choose the model's .onnx file`);
  }
}
