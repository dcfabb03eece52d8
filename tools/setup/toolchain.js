// Emscripten, CMake, Ninja, protoc and Python: from PATH if all are there, else from conda-forge.
import { delimiter, join } from "node:path";
import { condaEnvironment } from "./conda.js";
import { output, root } from "./shell.js";

/** @returns {boolean} */
function isOnPath() {
  const emcc = output("emcc", ["-dumpversion"]) ?? "0";
  return (
    Number.parseInt(emcc, 10) >= 4 &&
    output("protoc", ["--version"]) === "libprotoc 3.21.12" &&
    ["cmake", "ninja", "python3"].every((program) => output(program, ["--version"]))
  );
}

/**
 * The environment variables under which the toolchain's programs are found. Its `node` is the
 * newest at hand, and has relaxed SIMD where it comes from conda-forge.
 * @returns {NodeJS.ProcessEnv}
 */
export function toolchain() {
  if (isOnPath()) return process.env;
  const bin = condaEnvironment("toolchain", "tools/environment.yml");
  return {
    ...process.env,
    PATH: `${bin}${delimiter}${process.env.PATH}`,
    // conda-forge pairs Emscripten 4.0.9 with binaryen 117, which cannot link at -O2 or above.
    EM_BINARYEN_ROOT: join(root, "node_modules", "binaryen"),
  };
}
