// Bundles js/ into the scripts of dist/.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { root } from "../setup/shell.js";

const { version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

/**
 * @param {object} how
 * @param {string} how.glue The script that Emscripten wrote.
 * @param {boolean} how.quick
 */
export async function bundleScripts({ glue, quick }) {
  /**
   * @param {string} entry
   * @param {string} file
   * @param {import("esbuild").BuildOptions} [options]
   */
  const bundle = (entry, file, options = {}) =>
    build({
      entryPoints: [join(root, "js", "entries", entry)],
      outfile: join(root, "dist", file),
      bundle: true,
      format: "esm",
      target: "es2022",
      minify: !quick,
      alias: { "onnxlet:glue": glue },
      ...options,
      define: { VERSION: JSON.stringify(version), ...options.define },
    });
  await Promise.all([
    bundle("web.ts", "index.js"),
    bundle("node.ts", "node.js", { platform: "node" }),
    bundle("node.ts", "node.cjs", {
      platform: "node",
      format: "cjs",
      define: { "import.meta.url": "scriptUrl" },
      banner: { js: '"use strict";var scriptUrl=require("node:url").pathToFileURL(__filename);' },
    }),
  ]);
}
