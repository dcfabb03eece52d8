// Configures and builds one folder under build/.
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { python } from "./python.js";
import { output, root, setUp } from "./shell.js";
import { protobufSource } from "./sources.js";
import { toolchain } from "./toolchain.js";

// Where ccache is installed, a second checkout compiles only what differs from the first.
const CCACHE_SETTINGS = {
  CCACHE_BASEDIR: root.slice(0, -1),
  CCACHE_DEPEND: "1",
  CCACHE_COMPILERTYPE: "clang",
};

/** @returns {string} onnx-ml.proto, from the onnx package. */
export function schemaFile() {
  const lib = join(python(), "..", "..", "lib");
  return join(lib, readdirSync(lib)[0], "site-packages", "onnx", "onnx-ml.proto");
}

/**
 * @param {string} name The folder under build/.
 * @param {object} how
 * @param {boolean} [how.native] Use the machine's own compiler in place of Emscripten.
 * @param {Record<string, string | boolean>} [how.settings] CMake's cache variables.
 * @param {string[]} how.targets
 * @returns {string} The folder's path.
 */
export function cmakeBuild(name, { native = false, settings = {}, targets }) {
  const folder = join(root, "build", name);
  const env = { ...toolchain(), ...CCACHE_SETTINGS };
  const definitions = Object.entries({
    ONNXLET_PROTOBUF_SOURCE: protobufSource(),
    ONNXLET_SCHEMA: schemaFile(),
    CMAKE_CXX_COMPILER_LAUNCHER: output("ccache", ["--version"]) ? "ccache" : "",
    ...settings,
  }).map(([key, value]) => `-D${key}=${value}`);

  const stamp = join(folder, "definitions");
  if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== definitions.join("\n")) {
    const args = ["-S", root, "-B", folder, "-G", "Ninja", "--log-level=WARNING"];
    const [program, ...rest] = [...(native ? [] : ["emcmake"]), "cmake", ...args, ...definitions];
    setUp(program, rest, { env });
    writeFileSync(stamp, definitions.join("\n"));
  }
  if (targets.length > 0) {
    setUp("ninja", ["-C", folder, "-j", String(availableParallelism()), ...targets], { env });
  }
  return folder;
}
