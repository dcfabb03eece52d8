// The formatters and linters, and the files that they see.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { condaEnvironment } from "../setup/conda.js";
import { output, root } from "../setup/shell.js";

/**
 * The files of the checkout that git does not ignore.
 * @param {string[]} patterns
 * @returns {string[]}
 */
export function checkoutFiles(...patterns) {
  const listed = output("git", ["ls-files", "-co", "--exclude-standard", ...patterns], {
    cwd: root,
  });
  return (listed ?? "").split("\n").filter((file) => file && existsSync(join(root, file)));
}

/**
 * @param {"clang-format" | "clang-tidy"} name
 * @returns {string}
 */
export function clangTool(name) {
  return join(condaEnvironment("clang-tools", "tools/clang-tools.yml"), name);
}
