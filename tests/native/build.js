// The native builds. They need Debian's clang-19, libclang-rt-19-dev and g++-multilib, or the like.
import { cmakeBuild } from "../../tools/setup/cmake.js";
import { output, stop } from "../../tools/setup/shell.js";
import { googletestSource } from "../../tools/setup/sources.js";

function build(name, flags, targets) {
  const compiler =
    process.env.CXX ??
    output("which", ["clang++-19"]) ??
    stop("install clang-19, libclang-rt-19-dev and g++-multilib, or set CXX to another clang++");
  return cmakeBuild(name, {
    native: true,
    settings: {
      CMAKE_CXX_COMPILER: compiler,
      CMAKE_CXX_FLAGS: [...flags, "-gline-tables-only"].join(" "),
      ONNXLET_GTEST_SOURCE: googletestSource(),
    },
    targets,
  });
}

/** Builds under ASan and UBSan, and gives the folder. */
export function buildSanitized(...targets) {
  const flags = [
    // As in wasm, size_t has 32 bits and floats have no extra digits.
    "-m32 -msse4.1 -mfpmath=sse",
    "-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all",
    // memcpy of no bytes from a null pointer is harmless, and the other two are slow to compile.
    "-fno-sanitize=nonnull-attribute,vptr,function",
    "-D_GLIBCXX_ASSERTIONS",
  ];
  return build("sanitized", flags, targets);
}

/** Builds under TSan, and gives the folder. */
export function buildThreadSanitized(...targets) {
  return build("thread-sanitized", ["-fsanitize=thread"], targets);
}
