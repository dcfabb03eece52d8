import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { ISOLATED } from "./site.js";

/** The address of a project's dev server, of the Vite that it has installed under `name`. */
export async function devServer(t, root, name = "vite") {
  const entry = createRequire(join(root, "package.json")).resolve(name);
  const { createServer } = await import(pathToFileURL(entry));
  const server = await createServer({
    root,
    logLevel: "warn",
    // A cache from another entry, or a change to index.html, would have Vite reload the page.
    optimizeDeps: { force: true },
    server: { host: "127.0.0.1", headers: ISOLATED, watch: null },
  });
  t.after(() => server.close());
  return (await server.listen()).resolvedUrls.local[0];
}
