// Serves folders, and watches what a page does with them.
import assert from "node:assert/strict";
import { createReadStream, readdirSync, statSync } from "node:fs";
import { extname, join } from "node:path";
import { serverWith } from "../../api/surroundings.js";

export const ISOLATED = {
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
};
const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".wasm": "application/wasm",
};

/**
 * A server for the files of these folders. `wasm` gathers its requests for wasm files, which is
 * all that were made, from workers too, since it lets nothing be cached.
 */
export async function siteOf(t, folders, headers) {
  const wasm = [];
  const routes = {};
  for (const folder of folders) {
    for (const name of readdirSync(folder, { recursive: true })) {
      if (!statSync(join(folder, name)).isFile()) continue;
      routes[`/${name}`] = (response) => {
        if (extname(name) === ".wasm") wasm.push(name);
        response.setHeader("Content-Type", TYPES[extname(name)] ?? "application/octet-stream");
        createReadStream(join(folder, name)).pipe(response);
      };
    }
  }
  return { origin: await serverWith(t, routes, { "Cache-Control": "no-store", ...headers }), wasm };
}

/**
 * Opens a page, and calls the global `run` that it sets. It fails on an uncaught error, and on a
 * warning of onnxlet's, such as that it fell back to one thread.
 */
export async function visit(browser, address, argument, watch) {
  const page = await browser.newPage();
  const complaints = [];
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (line) => /^onnxlet/.test(line.text()) && complaints.push(line.text()));
  watch?.(page);
  page.setDefaultTimeout(120_000);
  try {
    await page.goto(address);
    assert.deepEqual(complaints, []);
    await page.waitForFunction(() => "run" in globalThis);
    // Playwright has no timeout for this; closing the page fails it.
    const timer = setTimeout(() => page.close(), 600_000);
    const running = page.evaluate((argument) => globalThis.run(argument), argument);
    const result = await running.finally(() => clearTimeout(timer));
    assert.deepEqual(complaints, []);
    return result;
  } finally {
    await page.close();
  }
}
