// Running programs, and the folders that the set-up scripts share.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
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
 * @param {string} lock A file that holds a process id.
 * @returns {boolean}
 */
function isAbandoned(lock) {
  try {
    return !process.kill(Number(readFileSync(lock, "utf8")), 0);
  } catch (error) {
    return /** @type {NodeJS.ErrnoException} */ (error).code === "ESRCH";
  }
}

/**
 * Waits until this process is the one that holds `lock`.
 * @param {string} lock
 */
function acquire(lock) {
  for (;;) {
    try {
      return writeFileSync(lock, String(process.pid), { flag: "wx" });
    } catch (error) {
      if (/** @type {NodeJS.ErrnoException} */ (error).code !== "EEXIST") throw error;
    }
    if (isAbandoned(lock)) rmSync(lock, { force: true });
    else Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 500);
  }
}

/**
 * A folder in the cache that `fill` creates once for each `recipe`. An interrupted one is remade,
 * and one that another process is filling is waited for.
 * @param {string} name
 * @param {string | Uint8Array} recipe
 * @param {(folder: string) => void} fill
 * @returns {string}
 */
export function cached(name, recipe, fill) {
  const folder = join(cache, `${name}-${sha256(recipe).slice(0, 8)}`);
  const stamp = join(folder, ".complete");
  if (existsSync(stamp)) return folder;
  mkdirSync(dirname(folder), { recursive: true });
  acquire(`${folder}.lock`);
  if (!existsSync(stamp)) {
    console.error(`Setting up ${name} in ${folder}`);
    rmSync(folder, { recursive: true, force: true });
    fill(folder);
    writeFileSync(stamp, "");
  }
  rmSync(`${folder}.lock`);
  return folder;
}
