// Builds, then runs the tests: node tools/test.js [--full] [--webgpu] [FILE or FOLDER...]
//   --full    also those that need more than the toolchain, and the cases on WebGPU
//   --webgpu  in place of all others, those of tests/gpu and the cases on WebGPU
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, relative, resolve, sep } from "node:path";
import { parseArgs } from "node:util";
import { installPackages } from "./setup/packages.js";
import { python } from "./setup/python.js";
import { output, root, run, stop } from "./setup/shell.js";
import { toolchain } from "./setup/toolchain.js";
import { webgpuVariables } from "./webgpu/setup.js";

/** The tests that need more than the toolchain and onnx. */
const FULL = ["tests/full", "tests/gpu", "tests/native"];
const TEST = ["--test", "--test-reporter=spec"];
/** Loaded first, this also sets up the library for the tests that import it themselves. */
const PRELOAD = "--import=./tests/support/library.js";
const KERNELS = "tests/kernels";
/** The tests whose results come from the kernels, and so may differ between the SIMD builds. */
const NUMERIC = [
  "tests/backend",
  "tests/cases",
  "tests/ops",
  "tests/passes",
  "tests/reference",
  "tests/sweeps",
];
const GPU = "tests/gpu";
const SHADERS = "tests/gpu/shaders";
/** The stored and generated cases, which hold for any provider. */
const CASES = ["tests/backend", "tests/cases", "tests/reference", "tests/sweeps"];
/** Validates a module whose one function applies i8x16.relaxed_swizzle to its parameter. */
const RELAXED_SIMD_PROBE = `WebAssembly.validate(Buffer.from(
  "0061736d01000000" + "01060160017b017b" + "03020100" + "0a0b01090020002000fd80020b", "hex"))`;

/**
 * @param {string} path
 * @param {string[]} places Files and folders.
 */
function isWithin(path, places) {
  return places.some((place) => `${path}/`.startsWith(`${place}/`));
}

/**
 * @param {string} folder
 * @returns {string[]}
 */
function testFiles(folder) {
  return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = `${folder}/${entry.name}`;
    if (entry.isDirectory()) return entry.name === "node_modules" ? [] : testFiles(path);
    return path.endsWith(".test.js") ? [path] : [];
  });
}

/** @returns {string | undefined} This Node or the toolchain's, whichever has relaxed SIMD. */
function nodeWithRelaxedSimd() {
  const toolchainNode = output("node", ["-p", "process.execPath"], { env: toolchain() });
  return [process.execPath, toolchainNode].find(
    (node) => node && output(node, ["-p", RELAXED_SIMD_PROBE]) === "true",
  );
}

/** @type {string[]} */
const summary = [];

/**
 * Runs one part of the tests. A failure does not keep the other parts from running.
 * @param {string} title
 * @param {string | undefined} node
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [variables]
 */
function runPart(title, node, args, variables = {}) {
  if (!node) {
    summary.push(
      `NOT RUN  ${title}: no Node with relaxed SIMD is at hand; install Node 22 or later`,
    );
    return;
  }
  console.log(`\n== ${title}`);
  const env = { ...process.env, ...variables };
  const { status } = spawnSync(node, args, { cwd: root, stdio: "inherit", env });
  summary.push(`${status === 0 ? "passed" : "FAILED"}   ${title}`);
  if (status !== 0) process.exitCode = 1;
}

/**
 * @param {string} title
 * @param {string | undefined} node
 * @param {"fixed" | "relaxed"} simd
 * @param {string[]} files
 */
function runOnBuild(title, node, simd, files) {
  const args = [PRELOAD, ...TEST, `--test-concurrency=${availableParallelism()}`, ...files];
  if (files.length > 0) runPart(title, node, args, { ONNXLET_SIMD: simd });
}

/**
 * @param {string} title
 * @param {string[]} files
 * @param {NodeJS.ProcessEnv} variables
 */
function runOnWebGpu(title, files, variables) {
  const all = { ONNXLET_PROVIDER: "webgpu", ...variables };
  const args = [PRELOAD, ...TEST, `--test-concurrency=${availableParallelism()}`, ...files];
  if (files.length > 0) runPart(title, process.execPath, args, all);
}

const { values, positionals } = parseArgs({
  options: { full: { type: "boolean" }, webgpu: { type: "boolean" } },
  allowPositionals: true,
});
const named = positionals.map((path) => relative(root, resolve(path)).replaceAll(sep, "/"));
const places = named.length > 0 ? named : ["tests"];
const all = testFiles("tests").sort();
for (const place of places) {
  const hasTests = [KERNELS, ...all].some((file) => isWithin(file, [place]));
  if (!hasTests) stop(`there are no tests in ${place}`);
}
const files = all.filter((file) => isWithin(file, places));
const quick = values.webgpu ? [] : files.filter((file) => !isWithin(file, FULL));
const numeric = quick.filter((file) => isWithin(file, NUMERIC));
const askedForByName = named.filter((place) => isWithin(place, FULL));
const extra = files.filter((file) => isWithin(file, values.full ? FULL : askedForByName));
const slow = extra.filter((file) => !isWithin(file, [GPU]));
const isThorough = values.full || values.webgpu;
const onGpu = isThorough
  ? files.filter((file) => isWithin(file, [GPU, ...CASES]))
  : extra.filter((file) => isWithin(file, [GPU]));

installPackages();
run(process.execPath, ["tools/build.js"]);
// Set up here, since test files that run side by side would each begin to.
python();
const relaxedNode = nodeWithRelaxedSimd();

if (isWithin(KERNELS, places) && !values.webgpu) {
  run(process.execPath, ["tools/build.js", "--kernel-tests"]);
  const kernelTests = (/** @type {string} */ build) => [
    `build/emscripten/kernel-tests-${build}.cjs`,
    "--gtest_brief=1",
  ];
  runPart("kernels on SIMD128", process.execPath, kernelTests("simd"));
  runPart("kernels on relaxed SIMD", relaxedNode, kernelTests("relaxed"));
  runPart("CONTRIBUTING's example", process.execPath, ["build/emscripten/example-test.cjs"]);
}
runOnBuild("tests on SIMD128", process.execPath, "fixed", quick);
runOnBuild("numeric tests on relaxed SIMD", relaxedNode, "relaxed", numeric);
if (onGpu.length > 0) runOnWebGpu("tests on WebGPU", onGpu, webgpuVariables(4));
const shaders = isThorough ? onGpu.filter((file) => isWithin(file, [SHADERS])) : [];
if (shaders.length > 0) {
  const atDefaults = { ...webgpuVariables(8), ONNXLET_LIMITS: "default" };
  runOnWebGpu("shaders with subgroups of 8, at the default limits", shaders, atDefaults);
  runOnWebGpu("shaders with subgroups of 16", shaders, webgpuVariables(16));
}
for (const file of slow) {
  runPart(file, relaxedNode ?? process.execPath, [...TEST, file]);
}
console.log(`\n${summary.join("\n")}`);
