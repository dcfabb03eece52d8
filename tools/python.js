// Runs Python in an environment of tools/requirements: node tools/python.js onnx script.py
import { python } from "./setup/python.js";
import { run } from "./setup/shell.js";

const [name, ...args] = process.argv.slice(2);
run(python(name), args);
