// Checks that C++ includes point the way that docs/architecture.md says.

/** The folders that each folder of src/ may include directly or through another. */
const BELOW = {
  core: [],
  graph: ["core"],
  kernels: ["core"],
  onnx: ["core", "graph"],
  ops: ["core", "graph", "kernels"],
  passes: ["core", "graph", "kernels", "ops"],
  runtime: ["core", "graph", "kernels", "onnx", "ops", "passes"],
};

/** Headers that only one folder may see. */
const CONFINED = [
  { header: /^google\/protobuf\/|\.pb\.h$/, home: "src/onnx/" },
  { header: /^emscripten/, home: "wasm/" },
  { header: /^wasm_simd128\.h$|^kernels\/simd\.h$/, home: "src/kernels/" },
];

/** They would add tens of kilobytes to the wasm. */
const TOO_LARGE = /^(iostream|sstream|fstream|regex|locale|filesystem|format)$/;

/**
 * @param {string} file Its path in the checkout.
 * @param {string} text
 * @returns {string[]} A line for each include that is not allowed.
 */
export function includeFaults(file, text) {
  const [top, layer] = file.split("/");
  const below = /** @type {Record<string, string[]>} */ (BELOW)[layer] ?? [];
  return [...text.matchAll(/^#include ["<](.+)[">]/gm)].flatMap(([, header]) => {
    const [folder] = header.split("/");
    const pointsUp =
      top === "src" && folder in BELOW && folder !== layer && !below.includes(folder);
    const strays = CONFINED.some((rule) => rule.header.test(header) && !file.startsWith(rule.home));
    const isRefused = pointsUp || strays || header.includes("../") || TOO_LARGE.test(header);
    return isRefused ? [`${file} may not include ${header}`] : [];
  });
}
