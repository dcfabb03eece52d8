// npm dependencies, installed when they are missing or their lock file has changed.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root, setUp, sha256 } from "./shell.js";

/** @param {string} [folder] A folder of the checkout that has a package.json. */
export function installPackages(folder = ".") {
  const cwd = join(root, folder);
  const stamp = join(cwd, "node_modules", ".onnxlet-lock");
  const lock = sha256(readFileSync(join(cwd, "package-lock.json")));
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === lock) return;
  setUp("npm", ["install", "--no-save", "--ignore-scripts", "--include=dev"], { cwd });
  writeFileSync(stamp, lock);
}
