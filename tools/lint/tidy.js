// Runs clang-tidy with the flags of the Emscripten build.
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { cmakeBuild } from "../setup/cmake.js";
import { output, root } from "../setup/shell.js";
import { googletestSource } from "../setup/sources.js";
import { toolchain } from "../setup/toolchain.js";
import { clangTool } from "./programs.js";

/**
 * @param {string[]} files
 * @returns {Promise<boolean>} Whether it found nothing.
 */
export async function tidy(files) {
  const folder = cmakeBuild("tidy", {
    settings: { ONNXLET_GTEST_SOURCE: googletestSource() },
    targets: ["schema/onnx-ml.pb.h"],
  });
  /** @type {{ file: string, command: string }[]} */
  const database = JSON.parse(readFileSync(join(folder, "compile_commands.json"), "utf8"));
  // A kernel has a command for each SIMD level; the last is the relaxed one.
  const commands = new Map(database.map(({ file, command }) => [file, command]));
  const askCompiler = (/** @type {string[]} */ ...args) =>
    output("em++", args, { env: toolchain() }) ?? "";
  const implicit = [
    ...askCompiler("-fwasm-exceptions", "--cflags").split(" "),
    `-resource-dir=${askCompiler("-print-resource-dir")}`,
  ];
  // The native tests are not in this build, and need what the importer does.
  const native = `${commands.get(join(root, "src/onnx/import.cpp"))} -I${root}tests/native`;
  const flagsOf = (/** @type {string} */ file) =>
    (commands.get(join(root, file)) ?? native).match(
      /(?<= |^)(-isystem \S+|-[DImf]\S+|-std=\S+)/g,
    ) ?? [];

  const queue = [...files];
  let isClean = true;
  const work = async () => {
    for (let file = queue.pop(); file; file = queue.pop()) {
      const flags = [...implicit, ...flagsOf(file).flatMap((flag) => flag.split(" "))];
      const args = ["--quiet", file, "--", ...flags];
      await promisify(execFile)(clangTool("clang-tidy"), args, { cwd: root }).catch((error) => {
        console.error(error.stdout || error.message);
        isClean = false;
      });
    }
  };
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  return isClean;
}
