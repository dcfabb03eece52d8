// What every browser must do with the installed package, unbundled.
import assert from "node:assert/strict";
import { assertBackendSuite, withBackendSuite } from "../installed/backend.js";
import { project } from "../installed/project.js";
import { assertSilero, withSilero } from "../installed/silero.js";
import { ISOLATED, siteOf } from "../installed/site.js";

const CDN = { "Access-Control-Allow-Origin": "*", "Cross-Origin-Resource-Policy": "cross-origin" };
const STRICT = { "Content-Security-Policy": "default-src 'self' 'wasm-unsafe-eval'" };
const THREADS = { headers: ISOLATED, settings: { numThreads: 2 }, build: "relaxed-threads" };

const PLACES = {
  "a module": { way: "module" },
  "a script tag": { way: "tag" },
  "a module from another origin": { way: "module", isRemote: true },
  "a script tag from another origin, on threads": { way: "tag", isRemote: true, ...THREADS },
  "the proxy, on threads, under a CSP of 'self' and 'wasm-unsafe-eval'": {
    ...THREADS,
    way: "module",
    headers: { ...ISOLATED, ...STRICT },
    settings: { numThreads: 2, proxy: true },
  },
  "a page under that CSP": { way: "module", headers: STRICT },
  "a dedicated worker": { way: "worker" },
  "a dedicated worker, on threads": { way: "worker", ...THREADS },
  "a classic worker, on threads": { way: "classicWorker", ...THREADS },
  "a service worker": { way: "serviceWorker" },
  "an AudioWorklet": { way: "worklet", build: "simd" },
};

/** Adds the tests to `t`. `visit(address, argument)` gives what the page's `run` does. */
export async function testBrowser(t, visit) {
  const folder = withBackendSuite(withSilero(project("hosts/pages")));

  async function run(t, { way, isRemote, headers, settings, build = "relaxed" }) {
    const site = await siteOf(t, [folder], headers);
    const library = isRemote ? await siteOf(t, [folder], CDN) : site;
    const dist = `${library.origin}/node_modules/onnxlet/dist`;
    const result = await visit(`${site.origin}/index.html`, { way, dist, settings });
    assert.deepEqual(library.wasm, [`node_modules/onnxlet/dist/onnxlet-${build}.wasm`]);
    return result;
  }

  for (const [name, place] of Object.entries(PLACES)) {
    await t.test(`Silero runs in ${name}`, async (t) => assertSilero(await run(t, place)));
  }
  await t.test("the backend suite passes", async (t) =>
    assertBackendSuite(await run(t, { way: "backend" })),
  );
}
