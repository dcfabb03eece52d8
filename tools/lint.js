// Checks formatting, lints and types: node tools/lint.js [CHECK...]
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { descriptionFaults, includeFaults, placeFaults } from "./lint/includes.js";
import { checkoutFiles, clangTool } from "./lint/programs.js";
import { tidy } from "./lint/tidy.js";
import { installPackages } from "./setup/packages.js";
import { python } from "./setup/python.js";
import { root, stop } from "./setup/shell.js";

/**
 * @param {string} program
 * @param {string[]} args
 */
function passes(program, ...args) {
  return spawnSync(program, args, { cwd: root, stdio: "inherit" }).status === 0;
}

const ruff = (/** @type {string[]} */ ...args) => passes(python("lint"), "-m", "ruff", ...args);

/** @type {Record<string, () => boolean | Promise<boolean>>} */
const checks = {
  "clang-format": () =>
    passes(clangTool("clang-format"), "--dry-run", "--Werror", ...checkoutFiles("*.cpp", "*.h")),
  includes() {
    const read = (/** @type {string} */ file) => readFileSync(join(root, file), "utf8");
    const faults = checkoutFiles("src", "wasm").flatMap((file) => [
      ...placeFaults(file),
      ...includeFaults(file, read(file)),
      ...descriptionFaults(file, read),
    ]);
    for (const fault of faults) console.error(fault);
    return faults.length === 0;
  },
  biome: () => passes("npx", "biome", "ci", "--error-on-warnings"),
  ruff: () => ruff("format", "--check", "--quiet") && ruff("check", "--quiet"),
  mypy: () => passes(python("lint"), "-m", "mypy", ...checkoutFiles("tools/*.py")),
  // It reads the declarations in dist/, so build first.
  tsc() {
    for (const folder of ["bench", "tests/full/browser", "web_demo"]) installPackages(folder);
    const check = (/** @type {string} */ project) =>
      passes("npx", "tsc", "--project", project, "--noEmit", "--emitDeclarationOnly", "false");
    return checkoutFiles("*tsconfig.json").map(check).every(Boolean);
  },
  "clang-tidy": () => tidy(checkoutFiles("*.cpp")),
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(checks);
installPackages();
const failed = [];
for (const name of names) {
  const check = checks[name] ?? stop(`choose among ${Object.keys(checks).join(", ")}`);
  console.log(`== ${name}`);
  if (!(await check())) failed.push(name);
}
if (failed.length > 0) stop(`these checks failed: ${failed.join(", ")}`);
