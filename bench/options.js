// Reading the command lines of the benchmark and the profiler.
import { parseArgs } from "node:util";
import { stop } from "../tools/setup/shell.js";

const SHARED = /** @type {const} */ ({
  threads: { type: "string", default: "1" },
  simd: { type: "string", default: "best" },
  node: { type: "string" },
  json: { type: "boolean" },
  help: { type: "boolean", short: "h" },
});

export const SHARED_USAGE = `  --threads N     threads for each runtime (default 1)
  --simd fixed    onnxlet's plain SIMD128 build, as Safari runs it
  --node PROGRAM  this Node, in place of the toolchain's
  --json          results as JSON`;

/**
 * @template {string} T
 * @param {string} option
 * @param {unknown} value
 * @param {readonly T[]} choices
 * @returns {T}
 */
export function oneOf(option, value, choices) {
  return (
    choices.find((choice) => choice === value) ?? stop(`--${option} takes ${choices.join(", ")}`)
  );
}

/**
 * Ends the process on `--help` or a mistake.
 * @param {string} usage
 * @param {import("node:util").ParseArgsConfig["options"]} own Options beside the shared ones.
 */
export function readCommandLine(usage, own) {
  /** @type {{ values: Record<string, any>, positionals: string[] }} */
  let parsed;
  try {
    parsed = parseArgs({ options: { ...SHARED, ...own }, allowPositionals: true });
  } catch (error) {
    stop(`${/** @type {Error} */ (error).message}; see --help`);
  }
  const { values, positionals } = parsed;
  if (values.help) {
    console.log(usage);
    process.exit();
  }
  const threads = Number(values.threads);
  const seconds = Number(values.seconds);
  if (!Number.isInteger(threads) || threads < 1) stop("--threads takes a whole number from 1 up");
  if (!Number.isFinite(seconds) || seconds < 0) stop("--seconds takes a number from 0 up");
  const simd = oneOf("simd", values.simd, ["best", "fixed"]);
  return { values, positionals, settings: { threads, seconds, simd } };
}
