// Serves the page's static files to this machine alone.
import { once } from "node:events";
import { createServer, request } from "node:http";
import { context } from "esbuild";

const HOST = "127.0.0.1";

/** The headers that let a page use threads. */
export const ISOLATION = {
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
};

/**
 * esbuild serves the files. It sets no headers, so a proxy adds them.
 * @param {string} folder
 * @param {number} [port] If it is taken, or is 0, the system chooses one.
 * @returns {Promise<{ address: string, close: () => Promise<void> }>}
 */
export async function serve(folder, port = 8000) {
  const files = await context({});
  const inner = await files.serve({ servedir: folder, host: HOST, port: 0 });
  const proxy = createServer(({ url, method, headers }, response) => {
    request({ host: HOST, port: inner.port, path: url, method, headers }, (answer) => {
      response.writeHead(answer.statusCode ?? 502, { ...answer.headers, ...ISOLATION });
      answer.pipe(response);
    })
      .on("error", () => response.destroy())
      .end();
  });
  const listen = (/** @type {number} */ at) => once(proxy.listen(at, HOST), "listening");
  await listen(port).catch(() => listen(0));
  const bound = /** @type {import("node:net").AddressInfo} */ (proxy.address());
  return {
    address: `http://${HOST}:${bound.port}/`,
    close() {
      proxy.close().closeAllConnections();
      return files.dispose();
    },
  };
}
