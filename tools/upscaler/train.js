// Trains web_demo/assets/upscaler.onnx anew: node tools/upscaler/train.js
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { condaEnvironment } from "../setup/conda.js";
import { python } from "../setup/python.js";
import { root, run } from "../setup/shell.js";
import { picturePaths, TRAINING } from "./pictures.js";

const kernels = join(root, "build", "upscaler-kernels.npz");
const pytorch = join(condaEnvironment("pytorch", "tools/models/environment.yml"), "python");
mkdirSync(join(root, "build"), { recursive: true });
run(pytorch, ["tools/upscaler/train.py", kernels, ...picturePaths(TRAINING)]);
run(python(), ["tools/upscaler/export.py", kernels, "web_demo/assets/upscaler.onnx"]);
