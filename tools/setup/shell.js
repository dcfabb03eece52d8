// Running programs, and the folders that the set-up scripts share.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** The checkout. */
export const root = fileURLToPath(new URL("../..", import.meta.url));

/** Toolchains, test sets and models. It is outside the checkout so that fresh clones reuse it. */
export const cache =
  process.env.ONNXLET_CACHE ??
  join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "onnxlet");

/**
 * Ends the process with one line.
 * @param {string} message
 * @returns {never}
 */
export function stop(message) {
  console.error(`onnxlet: ${message}`);
  process.exit(1);
}

/**
 * Runs a program to its end, and stops if it fails.
 * @param {string} program
 * @param {string[]} args
 * @param {import("node:child_process").SpawnSyncOptions} [options]
 */
export function run(program, args, options = {}) {
  const { status, error } = spawnSync(program, args, { cwd: root, stdio: "inherit", ...options });
  if (status !== 0) stop(`${program} failed${error ? `: ${error.message}` : ""}`);
}

/**
 * Runs a set-up step. Its output goes to standard error, which keeps `--json` output clean.
 * @param {string} program
 * @param {string[]} args
 * @param {import("node:child_process").SpawnSyncOptions} [options]
 */
export function setUp(program, args, options = {}) {
  run(program, args, { stdio: ["ignore", 2, 2], ...options });
}

/**
 * What a program prints, or undefined if it is missing or fails.
 * @param {string} program
 * @param {string[]} args
 * @param {import("node:child_process").SpawnSyncOptions} [options]
 * @returns {string | undefined}
 */
export function output(program, args, options = {}) {
  const { status, stdout } = spawnSync(program, args, options);
  return status === 0 ? stdout.toString().trim() : undefined;
}

/**
 * @param {string | Uint8Array} data
 * @returns {string}
 */
export function sha256(data) {
  return createHash("sha256").update(data).digest("hex");
}

/**
 * A folder in the cache that `fill` creates once for each `recipe`. An interrupted one is remade.
 * @param {string} name
 * @param {string | Uint8Array} recipe
 * @param {(folder: string) => void} fill
 * @returns {string}
 */
export function cached(name, recipe, fill) {
  const folder = join(cache, `${name}-${sha256(recipe).slice(0, 8)}`);
  const stamp = join(folder, ".complete");
  if (!existsSync(stamp)) {
    console.error(`Setting up ${name} in ${folder}`);
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(dirname(folder), { recursive: true });
    fill(folder);
    writeFileSync(stamp, "");
  }
  return folder;
}
