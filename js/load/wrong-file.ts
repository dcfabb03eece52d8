// Tells what a file is, when it is not what it should be.
// biome-ignore-all lint/suspicious/noControlCharactersInRegex: they match the bytes of files.
import { OnnxletError, quoted } from "../error.js";
import type { OpenFile } from "./open.js";
import { readBytes } from "./source.js";

type Signature = [start: RegExp, verdict: string];

const HEAD_BYTES = 1024;
const EXPORT = "Export the model to ONNX, as with optimum-cli export onnx";

/** What downloads and checkouts leave in the place of any large file. */
const STAND_INS: Signature[] = [
  [
    /^version https:\/\/git-lfs/,
    'a Git LFS pointer. Run "git lfs pull", or on the hub use the /resolve/ address, not /raw/',
  ],
  [
    /^(<\?xml[^>]*>\s*)?<(!doctype html|!--|html|head|body|meta|script|title)/i,
    "an HTML page. Use the address of the file itself (on the hub /resolve/, not /blob/), " +
      "and check that the server has it",
  ],
];

const FORMATS: Signature[] = [
  [/^$/, "empty. Download or export it again"],
  [/^\x1f\x8b/, "compressed with gzip. Unpack it, or serve it with Content-Encoding: gzip"],
  [
    /^PK\x03\x04/,
    "a zip archive, as a PyTorch checkpoint is. Unpack it, or export it with torch.onnx.export",
  ],
  [/^\x80[\x02-\x05]/, "a pickle, as a PyTorch checkpoint is. Export it with torch.onnx.export"],
  [/^.{4}\0{4}\{\s*["}]/s, `a safetensors file, which has weights and no graph. ${EXPORT}`],
  [/^GGUF/, `a GGUF file. ${EXPORT}, or look for an .onnx file in its source's repository`],
  [/^..\0\0ORTM/s, "in onnxruntime's .ort format. Use the .onnx file that it was made from"],
  [/^..\0\0TFL3/s, "a TFLite model. Convert it with tf2onnx --tflite"],
  [/^\x89HDF/, "an HDF5 file, as Keras saves. Convert it with tf2onnx"],
];

/** The first bytes, each as one character. */
async function headOf(file: OpenFile): Promise<string> {
  return String.fromCharCode(...(await readBytes(file, 0, HEAD_BYTES)));
}

/** Without a byte order mark and blank lines, and narrowed if it is UTF-16. */
function asText(head: string): string {
  const narrow = /^(\xff\xfe|\xfe\xff)/.test(head) ? head.slice(2).replaceAll("\0", "") : head;
  return narrow.replace(/^(\xef\xbb\xbf)?\s*/, "");
}

function match(signatures: Signature[], head: string): string | undefined {
  return signatures.find(([start]) => start.test(head))?.[1];
}

function describeText(text: string): string | undefined {
  if (/[\0-\x08\x0e-\x1f]/.test(text)) return undefined;
  const kind = /^[{[]/.test(text) ? "JSON" : "text";
  const start = quoted(text.slice(0, 120).trim());
  return `${kind}, likely a server's error: ${start}. Check the address, and your access to it`;
}

function wrongFile(file: OpenFile, verdict: string): OnnxletError {
  return new OnnxletError("INVALID_MODEL", `${file.name} is ${verdict}`);
}

/** Throws if a file of weights, which may start with any other bytes, is a stand-in. */
export async function refuseStandIn(file: OpenFile): Promise<void> {
  const text = asText(await headOf(file));
  const verdict = describeText(text) && match(STAND_INS, text);
  if (verdict) throw wrongFile(file, verdict);
}

/** The error for a model that failed to parse with `error`. */
export async function diagnose(file: OpenFile, error: unknown): Promise<unknown> {
  if (!(error instanceof OnnxletError) || error.code !== "INVALID_MODEL") return error;
  const head = await headOf(file);
  const text = asText(head);
  const verdict = match(FORMATS, head) ?? match(STAND_INS, text) ?? describeText(text);
  return verdict ? wrongFile(file, verdict) : error;
}
