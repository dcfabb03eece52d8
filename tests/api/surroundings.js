// Folders, servers and processes that last as long as one test.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { root } from "../../tools/setup/shell.js";

/** A new folder with these files. */
export function folderWith(t, files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "onnxlet-"));
  t.after(() => rmSync(folder, { recursive: true }));
  for (const [name, data] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), data);
  }
  return folder;
}

/** The origin of a server. A route is the bytes to send, or a function of the response and request. */
export async function serverWith(t, routes, headers = {}) {
  const server = createServer((request, response) => {
    const route = routes[decodeURIComponent(request.url.replace(/\?.*/, ""))];
    for (const header of Object.entries(headers)) response.setHeader(...header);
    if (typeof route === "function") route(response, request);
    else if (route) response.end(route);
    else response.writeHead(404).end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/**
 * A file on a server, whose fields a test may change. `route` honours a Range unless `hasRanges` is
 * false, and notes each request in `log`. `faults` has one entry for each of the next requests: a
 * status to answer with, `{ cut }` to drop the connection after that many bytes, or a function to
 * call first.
 */
export function servedFile(bytes, fields) {
  const file = { bytes, headers: { ETag: '"1"' }, hasRanges: true, faults: [], log: [], ...fields };
  file.route = (response, { method, headers }) => {
    file.log.push([method, headers.range].filter(Boolean).join(" "));
    const fault = file.faults.shift();
    if (typeof fault === "number") return response.writeHead(fault).end();
    if (typeof fault === "function") fault();
    const { length } = file.bytes;
    const from = file.hasRanges ? Number(headers.range?.match(/\d+/)[0] ?? 0) : 0;
    if (from > 0 && from >= length) return response.writeHead(416).end();
    response.writeHead(from ? 206 : 200, {
      ...file.headers,
      "Content-Length": length - from,
      ...(from && { "Content-Range": `bytes ${from}-${length - 1}/${length}` }),
    });
    if (fault?.cut === undefined) return response.end(file.bytes.subarray(from));
    // A client drops what it has not read once the connection fails.
    response.write(file.bytes.subarray(from, from + fault.cut));
    setTimeout(() => response.destroy(), 200);
  };
  return file;
}

/** A list that gathers the console's warnings. */
export function warningsOf(t) {
  const warnings = [];
  t.mock.method(console, "warn", (line) => warnings.push(line));
  return warnings;
}

/** What Node prints for these arguments. It fails unless the process ends by itself. */
export function runNode(args, cwd = root) {
  return promisify(execFile)(process.execPath, args, { cwd, timeout: 300_000 });
}

/**
 * Calls `action(onnxlet, argument)` in a fresh process that has `gc`. The function travels as text,
 * and the argument and result as JSON. Gives the result and the lines of standard error.
 */
export async function inFreshProcess(action, argument) {
  const script = `import * as onnxlet from "onnxlet";
    onnxlet.env.wasm.simd = process.env.ONNXLET_SIMD;
    const result = await (${action})(onnxlet, ${JSON.stringify(argument)});
    console.log(JSON.stringify({ result }));`;
  const { stdout, stderr } = await runNode(["--expose-gc", "--input-type=module", "-e", script]);
  return { ...JSON.parse(stdout), warnings: stderr.split("\n").filter(Boolean) };
}
