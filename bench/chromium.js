// Headless Chromium on a cross-origin isolated page that can load the checkout and the models.
import { once } from "node:events";
import { createReadStream, statSync } from "node:fs";
import { createServer } from "node:http";
import { basename, extname, join } from "node:path";
import { launchChromium } from "../tests/full/browser/chromium.js";
import { cache, root } from "../tools/setup/shell.js";

const PACKAGES = "/bench/node_modules";
const IMPORTS = {
  "onnxruntime-web": `${PACKAGES}/onnxruntime-web/dist/ort.wasm.min.mjs`,
  "@litertjs/core": `${PACKAGES}/@litertjs/core/dist/index.js`,
  "@litertjs/wasm-utils": `${PACKAGES}/@litertjs/wasm-utils/dist/index.js`,
  "@wllama/": `${PACKAGES}/@wllama/`,
};
const PAGE = `<!doctype html><script type="importmap">${JSON.stringify({ imports: IMPORTS })}</script>`;

/** @type {Record<string, string>} */
const TYPES = { ".js": "text/javascript", ".mjs": "text/javascript", ".wasm": "application/wasm" };

/** @param {string} folder What `model` returned. @returns {string} Where a page finds it. */
export function modelAddress(folder) {
  return `/models/${basename(folder)}`;
}

/** @type {import("node:http").RequestListener} */
function serve(request, response) {
  response.setHeader("Cross-Origin-Opener-Policy", "same-origin");
  response.setHeader("Cross-Origin-Embedder-Policy", "require-corp");
  // Parsing resolves every "..", so the path stays inside the folder that it is joined to.
  const { pathname } = new URL(`http://localhost${request.url}`);
  const file = join(pathname.startsWith("/models/") ? cache : root, pathname);
  const stats = statSync(file, { throwIfNoEntry: false });
  if (pathname === "/") {
    response.writeHead(200, { "Content-Type": "text/html" }).end(PAGE);
  } else if (stats?.isFile()) {
    const type = TYPES[extname(file)] ?? "application/octet-stream";
    response.writeHead(200, { "Content-Type": type, "Content-Length": stats.size });
    createReadStream(file).pipe(response);
  } else {
    response.writeHead(404).end();
  }
}

export async function chromiumPages() {
  const browser = await launchChromium();
  const server = createServer(serve).listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  return {
    version: browser.version(),

    /**
     * Calls a module's default export in a fresh page.
     * @param {string} module Its path from the root of the checkout.
     * @param {unknown} argument
     * @returns {Promise<any>}
     */
    async call(module, argument) {
      const page = await browser.newPage();
      try {
        await page.goto(`http://127.0.0.1:${port}/`);
        return await page.evaluate(
          async (/** @type {{ module: string, argument: unknown }} */ { module, argument }) =>
            (await import(module)).default(argument),
          { module, argument },
        );
      } finally {
        await page.close();
      }
    },

    async close() {
      await browser.close();
      server.close();
    },
  };
}
