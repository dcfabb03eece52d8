// Bundles js/ into the scripts of dist/.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";
import { root } from "../setup/shell.js";

/** @import { BuildOptions } from "esbuild" */

const { version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const dist = (/** @type {string} */ file) => join(root, "dist", file);
const source = (/** @type {string} */ file) => join(root, "js", file);

/**
 * Node prints the line at which an uncaught error was thrown, so its scripts are not minified.
 * @type {BuildOptions}
 */
const NODE = { platform: "node", minify: false };
/** @type {BuildOptions} */
const COMMONJS = { ...NODE, format: "cjs", supported: { "dynamic-import": false } };

/**
 * Imports the parts for WebGPU and .ort from their own files, so that Node starts without them.
 * @type {import("esbuild").Plugin}
 */
const partsApart = {
  name: "parts apart",
  setup({ onResolve }) {
    onResolve({ filter: /\/gpu\/index\.js$/ }, () => ({
      path: "./onnxlet-webgpu.js",
      external: true,
    }));
    onResolve({ filter: /\/ort\/index\.js$/ }, () => ({
      path: "./onnxlet-ort.js",
      external: true,
    }));
  },
};

/**
 * For a format without import.meta.
 * @param {string} expression
 * @returns {BuildOptions}
 */
function scriptUrlFrom(expression) {
  return {
    define: { "import.meta.url": "onnxletUrl" },
    banner: { js: `"use strict";var onnxletUrl=${expression};` },
  };
}

/**
 * A thread's script, as a string literal.
 * @param {string} file
 * @param {BuildOptions} [options]
 */
async function scriptLiteral(file, options) {
  const common = { bundle: true, minify: true, target: "es2022" };
  const built = await build({ entryPoints: [source(file)], ...options, ...common, write: false });
  return JSON.stringify(built.outputFiles[0].text);
}

/**
 * Writes the wasm in Base64 as a module, which the inline entry points hold or import.
 * @returns {string} Its path.
 */
function writeEmbedded() {
  const base64 = readFileSync(dist("onnxlet-simd.wasm"), "base64").replace(/=+$/, "");
  writeFileSync(dist("embedded.cjs"), `module.exports = "${base64}";\n`);
  return dist("embedded.cjs");
}

/**
 * Drops comments and most white space. Directives keep their lines, and ">" a space after it.
 * @param {string} text
 */
function minifyShader(text) {
  return text
    .replace(/ *\/\/.*/g, "")
    .replace(/\n\s+/g, "\n")
    .replace(/(?<!>) ?([,;:(){}=*+]|&&|\|\||->) ?/g, "$1")
    .replace(/(?<=[,;{}])\n(?!#)/g, "");
}

/**
 * Writes the shaders as a module.
 * @returns {string} Its path.
 */
function writeShaders() {
  const folder = join(root, "src/gpu/shaders");
  const shaders = readdirSync(folder).map((file) => {
    const text = readFileSync(join(folder, file), "utf8");
    return [basename(file, ".wgsl"), minifyShader(text)];
  });
  const path = join(root, "build", "shaders.json");
  writeFileSync(path, JSON.stringify(Object.fromEntries(shaders)));
  return path;
}

/**
 * Puts in the import that js/hosts/web.ts declares.
 * @param {string} file
 */
function keepImportUnbundled(file) {
  const hints = "/* @vite-ignore */ /* webpackIgnore: true */ /* turbopackIgnore: true */";
  const text = readFileSync(dist(file), "utf8");
  writeFileSync(dist(file), text.replaceAll("UNBUNDLED_IMPORT(", `import(${hints} `));
}

/**
 * @param {object} how
 * @param {boolean} how.quick
 */
export async function bundleScripts({ quick }) {
  const shaders = writeShaders();
  const constants = {
    VERSION: JSON.stringify(version),
    WEB_THREAD_SCRIPT: await scriptLiteral("workers/web-thread.ts"),
    NODE_THREAD_SCRIPT: await scriptLiteral("workers/node-thread.ts", COMMONJS),
  };
  /**
   * @param {string} file
   * @param {string} entry
   * @param {BuildOptions} [options]
   */
  const bundle = (file, entry, options = {}) =>
    build({
      entryPoints: [source(entry)],
      outfile: dist(file),
      bundle: true,
      format: "esm",
      target: "es2022",
      minify: !quick,
      inject: [source("hosts/globals.ts")],
      ...options,
      alias: { "onnxlet:shaders": shaders, ...options.alias },
      define: { ...constants, ...options.define },
    });
  const holdsWasm = { alias: { "onnxlet:embedded": writeEmbedded() } };
  const importsWasm = {
    alias: { "onnxlet:embedded": "./embedded.cjs" },
    external: ["*/embedded.cjs"],
  };
  await Promise.all([
    bundle("index.js", "entries/web.ts"),
    bundle("onnxlet.min.js", "entries/global.ts", {
      format: "iife",
      ...scriptUrlFrom("self.document?.currentScript?.src||location.href"),
    }),
    bundle("onnxlet-thread.js", "workers/web-thread.ts"),
    bundle("onnxlet-proxy.js", "workers/proxy.ts"),
    bundle("onnxlet-webgpu.js", "gpu/index.ts", { inject: [] }),
    bundle("onnxlet-ort.js", "ort/index.ts", { inject: [] }),
    bundle("node.js", "entries/node.ts", { ...NODE, plugins: [partsApart] }),
    bundle("node.cjs", "entries/node.ts", {
      ...COMMONJS,
      ...scriptUrlFrom('require("node:url").pathToFileURL(__filename)'),
    }),
    bundle("cli.js", "cli/main.ts", { ...NODE, external: ["onnxlet"], inject: [] }),
    bundle("static.js", "entries/static.ts"),
    bundle("static.cjs", "entries/static.ts", COMMONJS),
    bundle("inline.js", "entries/inline.ts", holdsWasm),
    bundle("node-inline.js", "entries/node-inline.ts", { ...NODE, ...importsWasm }),
    bundle("node-inline.cjs", "entries/node-inline.ts", { ...COMMONJS, ...importsWasm }),
  ]);
  for (const file of ["index.js", "onnxlet.min.js", "onnxlet-proxy.js"]) keepImportUnbundled(file);
}
