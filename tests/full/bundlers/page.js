// What is asked of a bundled page.
import assert from "node:assert/strict";
import { assertSilero } from "../installed/silero.js";
import { visit } from "../installed/site.js";

/**
 * Checks that the page runs Silero on these settings of `env.wasm`, that it fetches so many wasm
 * files, and that the bundler has lost none of the files, a worker's script included.
 */
export async function assertPage(browser, address, settings, wasmFiles = 1) {
  const [wasm, lost] = [[], []];
  const watch = (page) => {
    page.on("response", (response) => {
      const { pathname } = new URL(response.url());
      if (pathname.endsWith(".wasm")) wasm.push(response.headers()["content-type"]);
      if (response.status() >= 400 && pathname !== "/favicon.ico") lost.push(pathname);
    });
  };
  assertSilero(await visit(browser, address, settings, watch));
  // Served as anything else, the file could not be compiled as it streams.
  assert.deepEqual({ wasm, lost }, { wasm: Array(wasmFiles).fill("application/wasm"), lost: [] });
}
