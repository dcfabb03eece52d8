// Compiles web_demo's TypeScript into web_demo/dist.
import { cpSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { root } from "../setup/shell.js";
import { notices } from "./notices.js";
import { ISOLATION } from "./server.js";

const demo = join(root, "web_demo");
const VIEWS = ["upscale", "your-model", "search", "generate"];
const RIVAL_FILES = [
  "ort.wasm.bundle.min.mjs",
  "ort-wasm-simd-threaded.wasm",
  "ort.webgpu.bundle.min.mjs",
  "ort-wasm-simd-threaded.asyncify.wasm",
];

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
  const workers = VIEWS.map((view) => [`${view}-worker`, `${view}/worker.ts`]);
  const { metafile } = await build({
    absWorkingDir: demo,
    entryPoints: { main: "main.ts", style: "style.css", ...Object.fromEntries(workers) },
    outdir: site,
    bundle: true,
    splitting: true,
    format: "esm",
    loader: { ".html": "text" },
    minify: true,
    sourcemap: true,
    metafile: true,
  });
  for (const name of ["index.html", "assets"]) {
    cpSync(join(demo, name), join(site, name), { recursive: true });
  }
  // esbuild emits no assets, and onnxlet looks for its files beside the script that holds it.
  for (const name of readdirSync(join(root, "dist"))) {
    if (/\.wasm$|-(thread|webgpu|ort)\.js$/.test(name))
      cpSync(join(root, "dist", name), join(site, name));
  }
  const rival = join(demo, "node_modules/onnxruntime-web/dist");
  for (const name of RIVAL_FILES) cpSync(join(rival, name), join(site, "onnxruntime-web", name));
  const bundled = Object.keys(metafile.inputs).map((file) => join(demo, file));
  writeFileSync(join(site, "NOTICES.txt"), notices([...bundled, rival]));
  // The form in which Netlify and Cloudflare Pages take headers.
  const headers = Object.entries(ISOLATION).map(([name, value]) => `  ${name}: ${value}\n`);
  writeFileSync(join(site, "_headers"), `/*\n${headers.join("")}`);
  return site;
}
