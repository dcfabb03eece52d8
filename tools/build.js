// Builds the package into dist/.
//   --quick         for development: no wasm-opt, minifying or declarations, and function names
//   --kernel-tests  also the GoogleTest programs, in build/emscripten/, or in build/quick/
//   --target NAME   just this CMake target
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { writeTypes } from "./package/types.js";
import { LINKS, writeWasmFiles } from "./package/wasm.js";
import { cmakeBuild } from "./setup/cmake.js";
import { installPackages } from "./setup/packages.js";
import { root } from "./setup/shell.js";
import { googletestSource } from "./setup/sources.js";

const { values: options } = parseArgs({
  options: {
    quick: { type: "boolean", default: false },
    "kernel-tests": { type: "boolean", default: false },
    target: { type: "string", multiple: true },
  },
});
const builds = LINKS.map((name) => `onnxlet-${name}`);

installPackages();
const folder = cmakeBuild(options.quick ? "quick" : "emscripten", {
  settings: {
    ONNXLET_QUICK: options.quick,
    ...(options["kernel-tests"] && { ONNXLET_GTEST_SOURCE: googletestSource() }),
  },
  targets: options.target ?? [
    ...builds,
    ...(options["kernel-tests"] ? ["kernel-tests", "example-test"] : []),
  ],
});

if (!options.target) {
  mkdirSync(join(root, "dist"), { recursive: true });
  writeWasmFiles(join(folder, "wasm"));
  // Imported late, since it needs the packages.
  const { bundleScripts } = await import("./package/scripts.js");
  await bundleScripts({ quick: options.quick });
  if (!options.quick) writeTypes();
}
