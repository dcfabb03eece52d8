// What `npm start` runs. Paths from import.meta.url start at the bundle, in web_demo/dist/node.
import { statSync } from "node:fs";
import { access, constants, mkdir } from "node:fs/promises";
import { dirname, extname, join, parse, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { getSystemErrorMap, parseArgs } from "node:util";
import { InferenceSession } from "onnxlet";
import { readPicture, writePng } from "./picture-file.ts";
import { upscale } from "./upscale.ts";

const ASSETS = fileURLToPath(new URL("../../assets", import.meta.url));
const RESULTS = fileURLToPath(new URL("../../../upscaled", import.meta.url));

const USAGE = `Usage: npm start -- [PICTURE] [--output FILE.png]

Doubles the width and height of PICTURE, or of the bundled sample.
The result goes to upscaled/NAME-2x.png in the checkout unless --output (-o) says otherwise.`;

/** File names may hold control characters, which a terminal would obey. */
function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, "\ufffd");
}

/** Puts what was being done before the cause of a failure. */
async function attempt<T>(action: string, work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    const { errno = 0, message } = error as NodeJS.ErrnoException;
    throw new Error(`cannot ${action}: ${getSystemErrorMap().get(errno)?.[1] ?? message}`);
  }
}

/** Finds what would stop the result from being written, before the long work. */
async function prepareOutput(output: string, input: string): Promise<void> {
  if (extname(output).toLowerCase() !== ".png") throw new Error("the name must end in .png");
  await mkdir(dirname(output), { recursive: true });
  const existing = statSync(output, { bigint: true, throwIfNoEntry: false });
  const original = statSync(input, { bigint: true });
  if (existing?.dev === original.dev && existing.ino === original.ino) {
    throw new Error("that would overwrite the original");
  }
  await access(existing ? output : dirname(output), constants.W_OK);
}

/** Replaces the line of progress on a terminal. */
function showProgress(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text}`);
}

function seconds(milliseconds: number): string {
  return `${(milliseconds / 1000).toFixed(2)} s`;
}

async function upscaleFile(input: string, output: string): Promise<void> {
  const started = performance.now();
  const picture = await attempt(`read ${input}`, readPicture(input));
  await attempt(`write ${output}`, prepareOutput(output, input));
  const session = await InferenceSession.create(join(ASSETS, "upscaler.onnx"));
  const loaded = performance.now();
  const result = await upscale(session, picture, {
    onProgress: (share) => showProgress(`Upscaling: ${Math.floor(share * 100)}%`),
  });
  const upscaled = performance.now();
  await session.release();
  showProgress("Writing the PNG");
  await attempt(`write ${output}`, writePng(output, result));
  showProgress("");
  const sizes = `from ${picture.width}×${picture.height} to ${result.width}×${result.height}`;
  const total = seconds(performance.now() - started);
  console.log(`Upscaled ${printable(parse(input).base)} ${sizes} in ${seconds(upscaled - loaded)}`);
  console.log(`Wrote ${printable(output)} (${total} with reading and writing)`);
}

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    options: { output: { type: "string", short: "o" }, help: { type: "boolean", short: "h" } },
    allowPositionals: true,
  });
  if (values.help) return console.log(USAGE);
  if (positionals.length > 1) throw new Error("give one picture; --output names the result");
  // npm runs scripts in the checkout, and notes where the user was.
  const here = process.env.INIT_CWD ?? ".";
  const input = resolve(here, positionals[0] ?? join(ASSETS, "sample.png"));
  const output = resolve(here, values.output ?? join(RESULTS, `${parse(input).name}-2x.png`));
  await upscaleFile(input, output);
}

await main().catch((error: Error) => {
  showProgress("");
  console.error(`onnxlet: ${printable(error.message)}`);
  process.exitCode = 1;
});
