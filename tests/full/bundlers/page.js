// What is asked of a bundled page.
import assert from "node:assert/strict";
import { assertSilero } from "../installed/silero.js";
import { visit } from "../installed/site.js";

/** Checks that the page runs Silero on these settings of `env.wasm`, from so many wasm files. */
export async function assertPage(browser, address, settings, wasmFiles = 1) {
  const types = [];
  const watch = (page) =>
    page.on("response", (response) => {
      if (/\.wasm(\?|$)/.test(response.url())) types.push(response.headers()["content-type"]);
    });
  assertSilero(await visit(browser, address, settings, watch));
  // Served as anything else, the file could not be compiled as it streams.
  assert.deepEqual(types, Array(wasmFiles).fill("application/wasm"));
}
