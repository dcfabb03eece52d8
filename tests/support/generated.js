// Files that Python scripts make for the tests, kept in the cache.
import { existsSync, mkdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { python } from "../../tools/setup/python.js";
import { PYTORCH_PINS, pytorchPython } from "../../tools/setup/pytorch.js";
import { cache, root, setUp, sha256 } from "../../tools/setup/shell.js";
import { parseCases } from "./cases.js";

/**
 * The path of the file that `python script OUTPUT ...args` writes. It is made again when the
 * script, its arguments, the other `sources` or the Python environment change. The `environment`
 * is "pytorch", or the name of a file of tools/requirements.
 */
export function generated(name, script, { args = [], sources = [], environment = "onnx" } = {}) {
  const hasPytorch = environment === "pytorch";
  const pins = hasPytorch ? PYTORCH_PINS : [`tools/requirements/${environment}.txt`];
  const files = [script, ...sources, "tests/support/case_format.py", ...pins];
  const recipe = [...args, ...files.map((file) => readFileSync(join(root, file), "utf8"))];
  const folder = join(cache, "cases");
  const path = join(folder, `${name}-${sha256(JSON.stringify(recipe)).slice(0, 12)}.jsonl`);
  if (!existsSync(path)) {
    // Checkouts share the cache, so a file gets its name only when it is whole.
    const draft = `${path}.${process.pid}`;
    const PYTHONPATH = join(root, "tests", "support");
    const env = { ...process.env, PYTHONPATH, OPENBLAS_NUM_THREADS: "1" };
    mkdirSync(folder, { recursive: true });
    setUp(hasPytorch ? pytorchPython() : python(environment), [script, draft, ...args], { env });
    renameSync(draft, path);
  }
  return path;
}

export function readCases(path) {
  return parseCases(readFileSync(path, "utf8"));
}
