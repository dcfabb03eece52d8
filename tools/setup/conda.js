// Pinned conda-forge environments.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cached, output, root, setUp, stop } from "./shell.js";

/**
 * Creates the environment that a file describes, once.
 * @param {string} name
 * @param {string} file Its path in the checkout.
 * @returns {string} The environment's `bin` folder.
 */
export function condaEnvironment(name, file) {
  const path = join(root, file);
  const prefix = cached(name, readFileSync(path), (folder) => {
    const manager =
      ["micromamba", "mamba", "conda"].find((program) => output(program, ["--version"])) ??
      stop(`install micromamba, mamba or conda, which sets up the ${name} of ${file}`);
    setUp(manager, ["env", "create", "--yes", "--quiet", "--prefix", folder, "--file", path]);
  });
  return join(prefix, "bin");
}
