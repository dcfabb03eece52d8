// Tells a file in onnxruntime's .ort format, and hands it to js/ort.
import { allocate } from "../core/bytes.js";
import { loadFailed, messageOf, OnnxletError } from "../core/error.js";
import { host } from "../hosts/host.js";
import type { OpenFile } from "./open.js";
import { readBytes } from "./source.js";
import type { Watch } from "./watch.js";

/** The zeros tell it from an ONNX model whose producer's name starts with those letters. */
const SIGNATURE = /^..\0\0ORTM/s;

/** As `skim`, and undefined for a file of any other format. */
export async function skimIfOrt(file: OpenFile, watch: Watch): Promise<Uint8Array | undefined> {
  if (!SIGNATURE.test(String.fromCharCode(...(await readBytes(file, 0, 8))))) return undefined;
  const importing = host.importOrt?.().catch((cause) => {
    throw loadFailed(`cannot load onnxlet-ort.js for ${file.name}: ${messageOf(cause)}`, cause);
  });
  const script = importing && (await watch.until(importing));
  return script?.skimOrt({ file, watch, allocate, error: (...args) => new OnnxletError(...args) });
}
