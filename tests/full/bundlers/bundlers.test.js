// Vite, webpack and esbuild, with no configuration.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { folderWith } from "../../api/surroundings.js";
import { launchChromium, WITH_WEBGPU } from "../browser/chromium.js";
import { project } from "../installed/project.js";
import { withSilero } from "../installed/silero.js";
import { ISOLATED, siteOf } from "../installed/site.js";
import { devServer } from "../installed/vite.js";
import { assertPage } from "./page.js";

const root = withSilero(project("bundlers/project"));
const load = (name) =>
  import(pathToFileURL(createRequire(join(root, "package.json")).resolve(name)));
const html = (attributes) => `<!doctype html><script ${attributes}></script>`;

const browser = await launchChromium(WITH_WEBGPU);
after(() => browser.close());

/** Each takes the project's entry script, and gives the origin of its page. */
const vite = (name) => ({
  async [`${name}'s dev server`](t, entry) {
    writeFileSync(join(root, "index.html"), html(`type="module" src="${entry}"`));
    return devServer(t, root, name);
  },
  async [`${name}'s build`](t, entry) {
    writeFileSync(join(root, "index.html"), html(`type="module" src="${entry}"`));
    await (await load(name)).build({ root, logLevel: "warn" });
    return `${(await siteOf(t, [join(root, "dist")], ISOLATED)).origin}/index.html`;
  },
});

/** Serves what `bundle` writes to a folder as main.js. */
async function pageOf(t, bundle) {
  const folder = folderWith(t, { "index.html": html('src="main.js"') });
  await bundle(folder);
  return `${(await siteOf(t, [folder, join(root, "public")], ISOLATED)).origin}/index.html`;
}

const webpack = (t, entry) =>
  pageOf(t, async (path) => {
    const { default: compile } = await load("webpack");
    const options = { mode: "production", context: root, entry: `./${entry}`, output: { path } };
    const { errors, warnings } = (await promisify(compile)(options)).compilation;
    // Any wasm file is above the size at which webpack gives advice.
    assert.deepEqual(
      [...errors, ...warnings]
        .filter(({ name }) => !/SizeLimit|NoAsyncChunks/.test(name))
        .map(String),
      [],
    );
  });

for (const [bundler, serve] of Object.entries({ ...vite("vite"), ...vite("vite-7"), webpack })) {
  test(`${bundler} serves an import of onnxlet, with threads and the proxy too`, async (t) => {
    const address = await serve(t, "imported.mjs");
    await assertPage(browser, address, { numThreads: 1 });
    await assertPage(browser, address, { numThreads: 2, proxy: true });
  });

  test(`${bundler} serves the files for WebGPU, to a page, the proxy and a worker`, async (t) => {
    const onGpu = { executionProviders: ["webgpu"] };
    const address = await serve(t, "imported.mjs");
    await assertPage(browser, address, onGpu);
    await assertPage(browser, address, { ...onGpu, proxy: true });
    // A dev server leaves the imports in a worker, which a classic one cannot have.
    const worker = /dev server/.test(bundler) ? "in-worker.mjs" : "in-classic-worker.mjs";
    await assertPage(browser, await serve(t, worker), onGpu);
  });

  test(`${bundler} serves a library that requires onnxlet`, async (t) =>
    assertPage(browser, await serve(t, "required.mjs"), { numThreads: 2 }));

  test(`${bundler} serves onnxlet in the page's own worker`, async (t) =>
    assertPage(browser, await serve(t, "in-worker.mjs"), { numThreads: 2 }));
}

test("plain esbuild serves onnxlet/inline, with no wasm file", async (t) => {
  const address = await pageOf(t, async (folder) => {
    const { build } = await load("esbuild");
    const entryPoints = [join(root, "inline.mjs")];
    const { warnings } = await build({
      entryPoints,
      bundle: true,
      outfile: join(folder, "main.js"),
    });
    assert.deepEqual(warnings, []);
  });
  await assertPage(browser, address, {}, 0);
});
