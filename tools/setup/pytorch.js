// The Python environment that has PyTorch.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { condaEnvironment } from "./conda.js";
import { cached, root, setUp } from "./shell.js";

/** The files that pin its packages: those from conda-forge, and those from PyPI. */
export const PYTORCH_PINS = ["tools/models/environment.yml", "tools/models/requirements.txt"];

/** @returns {string} An interpreter that has PyTorch and the exporters. */
export function pytorchPython() {
  const bin = condaEnvironment("pytorch", PYTORCH_PINS[0]);
  const requirements = join(root, PYTORCH_PINS[1]);
  const prefix = cached("python-models", bin + readFileSync(requirements), (folder) => {
    setUp(join(bin, "python"), ["-m", "venv", "--system-site-packages", folder]);
    setUp(join(folder, "bin", "pip"), ["install", "--quiet", "--requirement", requirements]);
  });
  return join(prefix, "bin", "python");
}
