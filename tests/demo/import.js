import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { root } from "../../tools/setup/shell.js";

/**
 * A module of web_demo, by its path without the ending. It is built into the root package, where
 * "onnxlet" resolves without web_demo's own dependencies.
 */
export async function importDemo(path) {
  const outfile = join(root, "build", "demo", `${path}-${process.env.ONNXLET_SIMD ?? "auto"}.js`);
  const entryPoints = [join(root, "web_demo", `${path}.ts`)];
  await build({ entryPoints, outfile, bundle: true, format: "esm", packages: "external" });
  return import(pathToFileURL(outfile));
}
