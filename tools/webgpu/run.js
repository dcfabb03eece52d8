// Runs a script of the tests on WebGPU: node tools/webgpu/run.js SCRIPT [ARGUMENT...]
import { spawnSync } from "node:child_process";
import { webgpuVariables } from "./setup.js";

const env = { ...process.env, ...webgpuVariables(), ONNXLET_PROVIDER: "webgpu" };
const { status } = spawnSync(process.execPath, process.argv.slice(2), { env, stdio: "inherit" });
process.exitCode = status ?? 1;
