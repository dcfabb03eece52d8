// Small decoders from onnxruntime-genai's model builder, made on first use.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { condaEnvironment } from "../setup/conda.js";
import { cached, root, setUp } from "../setup/shell.js";

const here = join(root, "tools", "models");
const requirements = join(here, "builder-requirements.txt");

/** @returns {string} An interpreter that has PyTorch and the builder. */
function builderPython() {
  const bin = condaEnvironment("pytorch", "tools/models/environment.yml");
  const prefix = cached("python-builder", bin + readFileSync(requirements), (folder) => {
    setUp(join(bin, "python"), ["-m", "venv", "--system-site-packages", folder]);
    setUp(join(folder, "bin", "pip"), ["install", "--quiet", "--requirement", requirements]);
  });
  return join(prefix, "bin", "python");
}

/**
 * @param {string} name One of the models of built_decoders.py, which says what its folder holds.
 * @returns {string} The folder.
 */
export function builtDecoder(name) {
  const script = join(here, "built_decoders.py");
  const recipe = `${readFileSync(script)}${readFileSync(requirements)}`;
  const all = cached("built-decoders", recipe, (folder) =>
    setUp(builderPython(), [script, folder]),
  );
  return join(all, name);
}
