// Checks that C++ includes point the way that docs/architecture.md says.

/** The folders that each folder of src/ may include directly or through another. */
const BELOW = {
  core: [],
  gpu: ["core", "graph", "kernels", "ops", "runtime"],
  graph: ["core"],
  kernels: ["core"],
  onnx: ["core", "graph"],
  ops: ["core", "graph", "kernels"],
  passes: ["core", "graph", "kernels", "ops"],
  runtime: ["core", "graph", "kernels", "onnx", "ops", "passes"],
};

/** The folders within those. A new one is a decision about the structure: name it here. */
const GROUPS = {
  gpu: "ops shaders",
  kernels: "attention conv elementwise gemm image int8 ml movement nbit reduction signal simd",
  ops: `attention control elementwise image linear ml movement normalization quantized recurrent
    reduction signal text training variants`,
  passes: "analysis exporters rules",
};

/** Headers that only one folder may see. */
const CONFINED = [
  { header: /^google\/protobuf\/|\.pb\.h$/, home: "src/onnx/" },
  { header: /^emscripten/, home: "wasm/" },
  { header: /^wasm_simd128\.h$|^kernels\/simd\//, home: "src/kernels/" },
];

/** What works without the optimizer's rules may not depend on them. */
const WITHOUT_RULES = /^src\/(passes\/(analysis|exporters)|runtime)\//;

/** They would add tens of kilobytes to the wasm. */
const TOO_LARGE = /^(iostream|sstream|fstream|regex|locale|filesystem|format)$/;

/** @param {string} text */
const includesOf = (text) =>
  [...text.matchAll(/^#include ["<](.+)[">]/gm)].map((match) => match[1]);

/**
 * @param {string} file Its path in the checkout.
 * @param {string} text
 * @returns {string[]} A line for each include that is not allowed.
 */
export function includeFaults(file, text) {
  const [top, layer] = file.split("/");
  const below = /** @type {Record<string, string[]>} */ (BELOW)[layer] ?? [];
  return includesOf(text).flatMap((header) => {
    const [folder] = header.split("/");
    const pointsUp =
      top === "src" && folder in BELOW && folder !== layer && !below.includes(folder);
    const strays = CONFINED.some((rule) => rule.header.test(header) && !file.startsWith(rule.home));
    const needsRules = WITHOUT_RULES.test(file) && header.startsWith("passes/rules/");
    const isRefused =
      pointsUp || strays || needsRules || header.includes("../") || TOO_LARGE.test(header);
    return isRefused ? [`${file} may not include ${header}`] : [];
  });
}

/**
 * @param {string} file
 * @returns {string[]} A line if the file is not in a folder that docs/architecture.md describes.
 */
export function placeFaults(file) {
  const [top, layer, ...rest] = file.split("/");
  if (top !== "src") return [];
  const groups = /** @type {Record<string, string>} */ (GROUPS)[layer]?.split(/\s+/) ?? [];
  const isKnown = rest.length === 1 ? layer !== "kernels" : groups.includes(rest[0]);
  return layer in BELOW && rest.length <= 2 && isKnown ? [] : [`${file} is in no known folder`];
}

/**
 * An operator's description serves every device, so it may not know the CPU's kernels.
 * @param {string} file
 * @param {(file: string) => string} read
 * @returns {string[]} A line for each kernel's header that it includes, directly or not.
 */
export function descriptionFaults(file, read) {
  if (!/_description\.(h|cpp)$/.test(file)) return [];
  const reached = new Set([file]);
  for (const next of reached) {
    if (next.startsWith("src/kernels/")) continue;
    for (const header of includesOf(read(next))) {
      if (header.split("/")[0] in BELOW) reached.add(`src/${header}`);
    }
  }
  return [...reached]
    .filter((header) => header.startsWith("src/kernels/"))
    .map((header) => `${file} may not depend on ${header}`);
}
