// The option `cache`, and downloads as a browser sees them.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { extname, join } from "node:path";
import { after, test } from "node:test";
import { root } from "../../tools/setup/shell.js";
import { servedFile, serverWith } from "../api/surroundings.js";
import { external, filled, model, node } from "../support/index.js";
import { launchChromium } from "./browser/chromium.js";

const SIZE = 400_000;
const TYPES = { ".js": "text/javascript", ".wasm": "application/wasm" };
const sending = (type, body) => (response) => response.setHeader("Content-Type", type).end(body);
const library = { "/": sending("text/html", '<script src="/onnxlet.min.js"></script>') };
for (const name of readdirSync(join(root, "dist")).filter((name) => TYPES[extname(name)])) {
  library[`/${name}`] = sending(TYPES[extname(name)], readFileSync(join(root, "dist", name)));
}

const all = (value) => filled("float32", [SIZE], () => value);
const dataOf = (value) => new Uint8Array(all(value).data.buffer);
/** y is `own` plus the weights of the file "w". */
const modelOf = (own) =>
  model({
    inputs: { x: "float32[1]" },
    initializers: { own: all(own), other: external(all(0), { location: "w" }) },
    nodes: [node("Sum", "x, own, other", "y")],
    outputs: ["y"],
  });
const change = (file, bytes) => Object.assign(file, { bytes, headers: { ETag: '"2"' } });

const browser = await launchChromium();
after(() => browser.close());

/** The distinct elements of y, or the error. */
async function load({ url = "/m", proxy, token }) {
  ort.env.wasm.proxy = proxy;
  const signed = (address, init) => fetch(`${address}?token=${token}`, init);
  try {
    const session = await ort.InferenceSession.create(url, { cache: true, fetch: token && signed });
    const { y } = await session.run({ x: new ort.Tensor("float32", [0]) });
    return [...new Set(y.data)].join();
  } catch ({ code, message }) {
    return `${code} ${message}`;
  }
}

/** A profile of its own, and a site whose model gives 11. */
async function site(t, fields) {
  const [m, w] = [servedFile(modelOf(1), fields), servedFile(dataOf(10), fields)];
  const routes = { ...library, "/m": m.route, "/w": w.route };
  const origin = await serverWith(t, routes);
  const context = await browser.newContext();
  t.after(() => context.close());
  const warnings = [];
  context.on("console", (line) => /^onnxlet/.test(line.text()) && warnings.push(line.text()));
  const tab = async () => {
    const page = await context.newPage();
    await page.goto(origin);
    return page;
  };
  const visit = async (how = {}) => (await tab()).evaluate(load, how);
  const requests = () => [...m.log.splice(0), ...w.log.splice(0)].join();
  const unplug = () => {
    for (const path of ["/m", "/w"]) routes[path] = (response) => response.destroy();
  };
  return { m, w, routes, origin, context, warnings, tab, visit, requests, unplug };
}

for (const proxy of [false, true]) {
  test(`a model and its data are downloaded once${proxy ? ", under the proxy" : ""}`, async (t) => {
    const { visit, requests, warnings } = await site(t);
    assert.deepEqual([await visit({ proxy, token: "a" }), requests()], ["11", "GET,GET"]);
    assert.deepEqual([await visit({ proxy, token: "b" }), requests()], ["11", "HEAD,HEAD"]);
    assert.deepEqual(warnings, []);
  });
}

test("stored files serve offline, and while the server is down", async (t) => {
  const { m, context, tab, visit } = await site(t);
  await visit();
  m.faults = [503, 503];
  const page = await tab();
  assert.equal(await page.evaluate(load, {}), "11");
  await context.setOffline(true);
  assert.equal(await page.evaluate(load, {}), "11");
});

test("a changed file is noticed, and replaces the stored one", async (t) => {
  const { m, w, visit, requests, unplug } = await site(t);
  await visit();
  requests();
  change(w, dataOf(20));
  assert.deepEqual([await visit(), requests()], ["21", "HEAD,HEAD,GET"]);
  change(m, modelOf(2));
  assert.equal(await visit(), "22");
  unplug();
  assert.equal(await visit(), "22");
});

test("a server that tells no version is trusted over the stored copy", async (t) => {
  const { w, visit, unplug } = await site(t, { headers: {} });
  await visit();
  w.bytes = dataOf(20);
  assert.equal(await visit(), "21");
  unplug();
  assert.equal(await visit(), "21");
});

test("a server that refuses HEAD can still vouch for the copy, or withdraw it", async (t) => {
  const { m, visit } = await site(t);
  await visit();
  // The same tag for other bytes shows which ones are used.
  Object.assign(m, { faults: [403], bytes: modelOf(5) });
  assert.equal(await visit(), "11");
  m.faults = [403, 403];
  assert.match(await visit(), /^LOAD_FAILED .*HTTP 403/);
});

test("a new model never meets its old data, nor a part of the new", async (t) => {
  const { m, w, visit, unplug } = await site(t);
  await visit();
  change(m, modelOf(2));
  change(w, dataOf(20)).faults = [{ cut: 100_000 }, 404];
  assert.match(await visit(), /^LOAD_FAILED .*HTTP 404/);
  unplug();
  assert.match(await visit(), /^LOAD_FAILED the external data .* is not stored/);
});

test("a file that proves to be wrong is not kept", async (t) => {
  const { w, visit } = await site(t);
  w.bytes = dataOf(10).subarray(4);
  assert.match(await visit(), /^INVALID_MODEL .*too short/);
  w.bytes = dataOf(10);
  assert.equal(await visit(), "11");
});

test("clearCache removes one model with its data, or all, and nothing else", async (t) => {
  const { tab, visit, requests } = await site(t);
  const page = await tab();
  await page.evaluate(() => caches.open("the page's own"));
  for (const url of ["/m", "/m?other"]) await visit({ url });
  await page.evaluate(() => ort.clearCache(new URL("m", location.href)));
  requests();
  for (const url of ["/m", "/m?other"]) await visit({ url });
  assert.equal(requests(), "GET,HEAD,GET,HEAD");
  const left = await page.evaluate(() => ort.clearCache().then(() => caches.keys()));
  assert.deepEqual(left, ["the page's own"]);
});

test("full or denied storage gives the model, and a warning", async (t) => {
  const { context, origin, tab, warnings } = await site(t);
  const [full, denied] = [await tab(), await tab()];
  const devtools = await context.newCDPSession(full);
  await devtools.send("Storage.overrideQuotaForOrigin", { origin, quotaSize: 100_000 });
  assert.equal(await full.evaluate(load, {}), "11");
  assert.match(warnings.splice(0).join(), /cannot keep the model.*QuotaExceededError/);
  await denied.evaluate(() => {
    caches.open = () => Promise.reject(new DOMException("denied", "SecurityError"));
  });
  assert.equal(await denied.evaluate(load, {}), "11");
  assert.match(warnings.join(), /cannot keep the model.*SecurityError/);
});

test("two tabs may fetch one model at once, and leave it stored", async (t) => {
  const { tab, visit, unplug } = await site(t);
  const tabs = [await tab(), await tab()];
  assert.deepEqual(await Promise.all(tabs.map((page) => page.evaluate(load, {}))), ["11", "11"]);
  unplug();
  assert.equal(await visit(), "11");
});

test("a download from another origin resumes without a preflight or exposed headers", async (t) => {
  const { visit } = await site(t);
  const headers = { "Last-Modified": "Mon, 01 Jan 2024 00:00:00 GMT" };
  const m = servedFile(modelOf(3), { headers, faults: [{ cut: 100_000 }] });
  const cors = { "Access-Control-Allow-Origin": "*" };
  const other = await serverWith(t, { "/m": m.route, "/w": dataOf(10) }, cors);
  assert.equal(await visit({ url: `${other}/m` }), "13");
  assert.deepEqual(m.log, ["GET", "GET bytes=100000-"]);
});
