// Tells what a file is, when it is not what it should be.
// biome-ignore-all lint/suspicious/noControlCharactersInRegex: they match the bytes of files.
import { OnnxletError, quoted } from "../core/error.js";
import { utf8OfCharacters } from "../core/text.js";
import type { OpenFile } from "./open.js";
import { readBytes } from "./source.js";

type Signature = [start: RegExp, verdict: string];

/** Enough to see past the blank lines that a server's templates leave. */
const HEAD_BYTES = 1 << 14;
const EXPORT = "Export the model to ONNX, as with optimum-cli export onnx";
const PAGE =
  "an HTML page. Use the address of the file itself (on the hub /resolve/, not /blob/), " +
  "and check that the server has it";

/** What downloads and checkouts leave in the place of any large file, and no weights look like. */
const STAND_IN =
  /^(version https:..git-lfs|\{\s*"error"|(<\?xml[^>]*>\s*)?<(!doctype html|!--|html|head|body|meta|script|title|error>))/i;

const TEXTS: Signature[] = [
  [/^$/, "empty. Download or export it again"],
  [
    /^version https:..git-lfs/,
    'a Git LFS pointer. Run "git lfs pull", or on the hub use the /resolve/ address, not /raw/',
  ],
  [/^(<\?xml[^>]*>\s*)?<(!doctype html|html)|^<(!--|(?!error)[a-z])/i, PAGE],
  [
    /^[{<]?\s*"?ir_?version/i,
    "ONNX in one of its text forms. Save it as .onnx, with onnx.load and onnx.save",
  ],
];

const PACKINGS: Signature[] = [
  [/^\x1f\x8b/, "compressed with gzip. Unpack it, or serve it with Content-Encoding: gzip"],
  [/^(\xfd7zXZ|\x28\xb5\x2f\xfd|BZh\d1AY|7z\xbc\xaf|.{257}ustar[ \0])/s, "an archive. Unpack it"],
];

const FORMATS: Signature[] = [
  ...PACKINGS,
  [
    /^PK\x03\x04/,
    "a zip archive, as a PyTorch checkpoint is. Unpack it, or export it with torch.onnx.export",
  ],
  [/^\x80[\x02-\x05]/, "a pickle, as a PyTorch checkpoint is. Export it with torch.onnx.export"],
  [/^.{4}\0{4}\{\s*["}]/s, `a safetensors file, which has weights and no graph. ${EXPORT}`],
  [/^GGUF/, `a GGUF file. ${EXPORT}, or look for an .onnx file in its source's repository`],
  [/^..\0\0TFL3/s, "a TFLite model. Convert it with tf2onnx --tflite"],
  [/^\x89HDF/, "an HDF5 file, as Keras saves. Convert it with tf2onnx"],
  [/^\x08\x01\x12[\x80-\xff]/, "a TensorFlow SavedModel. Convert it with tf2onnx --saved-model"],
  [
    // After a byte order mark, or in UTF-8 with replacement characters.
    /^(\xef\xbb\xbf\x08|\x08(?!.*[\0-\x7f][\x80-\xbf]).*\xef\xbf\xbd)/s,
    "damaged by being handled as text. Get it again as bytes: arrayBuffer(), not text()",
  ],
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

/** Undefined if it is no text. */
function describeText(text: string, { isOnDisk }: OpenFile): string | undefined {
  if (/[\0-\x08\x0e-\x1f]/.test(text)) return undefined;
  const start = utf8OfCharacters(text).slice(0, 200).trim();
  const kind = /^[{[]/.test(start) ? "JSON" : /^</.test(start) ? "XML" : "text";
  const advice = "Check the address, and your access to it";
  const known = match(TEXTS, start);
  if (isOnDisk && (!known || known === PAGE)) {
    const what = `${known ? "an HTML page" : kind}, not an ONNX model: ${quoted(start)}`;
    return `${what}. Choose the model's own file, or download it again`;
  }
  return known ?? `${kind}, likely a server's error: ${quoted(start)}. ${advice}`;
}

function wrongFile(file: OpenFile, verdict: string): OnnxletError {
  return new OnnxletError("INVALID_MODEL", `${file.name} is ${verdict}`);
}

async function refuse(file: OpenFile, formats: Signature[]): Promise<void> {
  const head = await headOf(file);
  const verdict = match(formats, head) ?? describeText(asText(head), file);
  if (verdict) throw wrongFile(file, verdict);
}

/** Throws if a file of weights, which may start with any other bytes, is a stand-in. */
export async function refuseStandIn(file: OpenFile): Promise<void> {
  const text = asText(await headOf(file));
  const verdict = STAND_IN.test(text) && describeText(text, file);
  if (verdict) throw wrongFile(file, verdict);
}

/** Says what a file of weights is that has proved too short. They may lie within any format. */
export async function refuseShortWeights(file: OpenFile, shortfall: string): Promise<never> {
  await refuse(file, PACKINGS);
  throw wrongFile(
    file,
    `too short: ${shortfall}. It is truncated or another model's; download it again`,
  );
}

/** Says what a model's file is that has failed to parse with `error`. */
export async function refuseModel(file: OpenFile, error: unknown): Promise<never> {
  if (error instanceof OnnxletError && error.code === "INVALID_MODEL") await refuse(file, FORMATS);
  throw error;
}
