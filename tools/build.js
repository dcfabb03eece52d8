// Builds the package into dist/.
//   --quick         for development: no threads, no link-time optimization, and function names
//   --kernel-tests  also the GoogleTest programs, in build/unshared/
//   --target NAME   just this CMake target
import { parseArgs } from "node:util";
import { cmakeBuild } from "./setup/cmake.js";
import { installPackages } from "./setup/packages.js";
import { googletestSource } from "./setup/sources.js";

const { values: options } = parseArgs({
  options: {
    quick: { type: "boolean", default: false },
    "kernel-tests": { type: "boolean", default: false },
    target: { type: "string", multiple: true },
  },
});

installPackages();
cmakeBuild("unshared", {
  settings: {
    ONNXLET_QUICK: options.quick,
    ...(options["kernel-tests"] && { ONNXLET_GTEST_SOURCE: googletestSource() }),
  },
  targets: options.target ?? [
    "core",
    "engine",
    ...(options["kernel-tests"] ? ["kernel-tests"] : []),
  ],
});
