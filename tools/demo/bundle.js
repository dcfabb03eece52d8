// Compiles web_demo's TypeScript into web_demo/dist.
import { cpSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build, context } from "esbuild";
import { root } from "../setup/shell.js";

const demo = join(root, "web_demo");

/**
 * @param {string} name A module of web_demo/upscale, without its ending.
 * @returns {Promise<string>} A file that Node can run or import.
 */
export async function buildForNode(name) {
  const outfile = join(demo, "dist", "node", `${name}.js`);
  const { outputFiles } = await build({
    entryPoints: [join(demo, "upscale", `${name}.ts`)],
    bundle: true,
    packages: "external",
    platform: "node",
    format: "esm",
    target: "node20",
    write: false,
  });
  // Commands that run side by side must never see half a file.
  mkdirSync(join(outfile, ".."), { recursive: true });
  writeFileSync(`${outfile}.${process.pid}`, outputFiles[0].contents);
  renameSync(`${outfile}.${process.pid}`, outfile);
  return outfile;
}

/** @returns {Promise<string>} The folder of static files. */
export async function buildSite() {
  const site = join(demo, "dist", "site");
  rmSync(site, { recursive: true, force: true });
  await build({
    absWorkingDir: demo,
    entryPoints: { main: "main.ts", style: "style.css", "upscale-worker": "upscale/worker.ts" },
    outdir: site,
    bundle: true,
    format: "esm",
    loader: { ".html": "text" },
    minify: true,
    sourcemap: true,
  });
  for (const name of ["index.html", "assets"]) {
    cpSync(join(demo, name), join(site, name), { recursive: true });
  }
  // esbuild emits no assets, and onnxlet looks for its wasm beside the script that holds it.
  for (const name of readdirSync(join(root, "dist"))) {
    if (name.endsWith(".wasm")) cpSync(join(root, "dist", name), join(site, name));
  }
  return site;
}

/**
 * Serves a folder to this machine alone.
 * @param {string} folder
 * @param {number} [port] By default the first free one from 8000; 0 lets the system choose.
 * @returns {Promise<{ address: string, close: () => Promise<void> }>}
 */
export async function serve(folder, port) {
  const server = await context({});
  const served = await server.serve({ servedir: folder, host: "127.0.0.1", port });
  return { address: `http://127.0.0.1:${served.port}/`, close: () => server.dispose() };
}
