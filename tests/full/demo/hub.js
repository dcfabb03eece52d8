// A local server that stands in for the Hugging Face hub.
import { once } from "node:events";
import { createReadStream, statSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { cached, setUp } from "../../../tools/setup/shell.js";

const HUB = "https://huggingface.co";
const CORS = { "access-control-allow-origin": "*" };

/** The paths of real files of the hub, by name. They are downloaded once. */
export function hubFiles(repository, names) {
  const folder = cached("hub-files", [repository, ...names].join(), (target) => {
    for (const name of names) {
      const address = `${HUB}/${repository}/resolve/main/${name}`;
      setUp("curl", ["-fsSL", "--create-dirs", "-o", join(target, name), address]);
    }
  });
  return Object.fromEntries(names.map((name) => [name, join(folder, name)]));
}

/**
 * Serves one repository, through a redirect as the hub does. Each of `files` is a path, or a
 * function that takes the response. A test may change `hub.files` as it goes. `hub.sent`
 * lists the paths that were downloaded.
 */
export async function startHub(t, repository, files) {
  const server = createServer(({ url, method }, response) => {
    const served = hub.files[url.replace(`/${repository}/resolve/main/`, "")];
    response.setHeaders(new Headers(CORS));
    if (!served) return response.writeHead(404).end();
    if (typeof served === "function") return served(response);
    const { size, mtime } = statSync(served);
    response.writeHead(200, {
      "content-length": size,
      "last-modified": mtime.toUTCString(),
      "cache-control": "no-store",
    });
    if (method === "HEAD") return response.end();
    hub.sent.push(served);
    createReadStream(served).pipe(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${server.address().port}`;
  const hub = {
    files: { ...files },
    sent: [],
    origins: [`${HUB}/`, `${origin}/`],
    standIn: (context) =>
      context.route(`${HUB}/**`, (route) => {
        const location = route.request().url().replace(HUB, origin);
        return route.fulfill({ status: 302, headers: { location, ...CORS } });
      }),
  };
  return hub;
}
