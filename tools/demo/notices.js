// The licences of what the demo's static files hold.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../setup/shell.js";

/** @param {string} folder A package's. */
function noticeOf(folder) {
  const read = (/** @type {string} */ file) => readFileSync(join(folder, file), "utf8");
  const { name, version, license } = JSON.parse(read("package.json"));
  const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  return [`${name} ${version} (${license})`, ...texts.map(read)].join("\n\n");
}

/**
 * @param {string[]} files The paths of the bundled and copied files.
 * @returns {string}
 */
export function notices(files) {
  const packages = files.flatMap((file) => file.match(/.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
  return [root, ...new Set(packages)].map(noticeOf).join(`\n${"=".repeat(80)}\n`);
}
