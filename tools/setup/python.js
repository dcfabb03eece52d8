// Python environments, one for each file of tools/requirements.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cached, root, setUp } from "./shell.js";
import { toolchain } from "./toolchain.js";

/**
 * @param {string} [name] The requirements file, without its ending.
 * @returns {string} The environment's interpreter.
 */
export function python(name = "onnx") {
  const requirements = join(root, "tools", "requirements", `${name}.txt`);
  const prefix = cached(`python-${name}`, readFileSync(requirements), (folder) => {
    setUp("python3", ["-m", "venv", folder], { env: toolchain() });
    setUp(join(folder, "bin", "pip"), ["install", "--quiet", "--requirement", requirements]);
  });
  return join(prefix, "bin", "python");
}
