// Downloads that are cut, refused or changed, and a caller's own fetch.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { clearCache, InferenceSession } from "onnxlet";
import { assertTensor, EXACT, f32, filled, rejectsWith, runOnce } from "../../support/index.js";
import { layered, weighted } from "../models.js";
import { servedFile, serverWith, warningsOf } from "../surroundings.js";

const SIZE = 20_000;
const { bytes, feeds, y } = weighted(SIZE);
const split = weighted(SIZE, { location: "w.bin" });
const DATED = { "Last-Modified": "Mon, 01 Jan 2024 00:00:00 GMT" };
const create = (...args) => InferenceSession.create(...args);
const check = async (source, options) => assertTensor((await runOnce(source, feeds, options)).y, y);
const urlOf = async (t, file) => `${await serverWith(t, { "/m": file.route })}/m`;

/** The model with other weights, in a file of the same length. */
const stale = Buffer.from(bytes);
stale.fill(0, stale.indexOf(split.data.subarray(4, 40)), 60_000);

describe("a download", { concurrency: true }, () => {
  for (const [name, fields, log] of [
    ["resumes by its tag", {}, ["GET", "GET bytes=10000-", "GET bytes=20000-"]],
    ["resumes by its date", { headers: DATED }, ["GET", "GET bytes=10000-", "GET bytes=20000-"]],
    [
      "starts again without ranges",
      { hasRanges: false },
      ["GET", ...Array(2).fill("GET bytes=10000-")],
    ],
    ["starts again without a version", { headers: {} }, ["GET", "GET", "GET"]],
    ["starts again under a weak tag", { headers: { ETag: 'W/"1"' } }, ["GET", "GET", "GET"]],
  ]) {
    test(`that is cut ${name}, and its progress only rises`, async (t) => {
      const file = servedFile(bytes, { ...fields, faults: [{ cut: 10_000 }, { cut: 10_000 }] });
      const reports = [];
      const onProgress = (each) => each.phase === "download" && reports.push(each);
      await check(await urlOf(t, file), { onProgress });
      assert.deepEqual(file.log, log);
      assert.ok(reports.every(({ total }) => total === bytes.length));
      assert.ok(reports.slice(1).every(({ loaded }, i) => loaded > reports[i].loaded));
      assert.equal(reports.at(-1).loaded, bytes.length);
    });
  }

  test("goes on for as long as it gets further", async (t) => {
    const file = servedFile(bytes, { faults: Array(6).fill({ cut: 10_000 }) });
    await check(await urlOf(t, file));
    assert.equal(file.log.at(-1), "GET bytes=60000-");
  });

  for (const [name, before, headers] of [
    ["tag", { bytes: stale }, { ETag: '"2"' }],
    ["date", { bytes: stale, headers: DATED }, { "Last-Modified": new Date().toUTCString() }],
    ["length", { bytes: Buffer.concat([stale, stale]) }, { ETag: '"1"' }],
  ]) {
    test(`takes no part of a file whose ${name} has changed since`, async (t) => {
      const file = servedFile(bytes, before);
      file.faults = [{ cut: 30_000 }, () => Object.assign(file, { bytes, headers })];
      await check(await urlOf(t, file));
      assert.deepEqual(file.log, ["GET", "GET bytes=30000-", "GET"]);
    });
  }

  test("starts again if the file has become shorter than what has come", async (t) => {
    const file = servedFile(Buffer.concat([stale, stale]));
    file.faults = [{ cut: 100_000 }, () => Object.assign(file, { bytes })];
    await check(await urlOf(t, file));
  });

  test("is tried again after a failure that may pass, and after no other", async (t) => {
    const file = servedFile(bytes, { faults: [503, { cut: 5000 }, 429] });
    const url = await urlOf(t, file);
    await check(url);
    assert.deepEqual(file.log.splice(0), ["GET", "GET", "GET bytes=5000-", "GET bytes=5000-"]);
    file.faults = [{ cut: 5000 }, 403];
    await rejectsWith(create(url), "LOAD_FAILED", /HTTP 403/);
    assert.equal(file.log.length, 2);
  });

  test("fails at once if the server asks for a long wait, and a signal ends a short one", async (t) => {
    const controller = new AbortController();
    const busy = (seconds) => (response) =>
      response.writeHead(429, { "Retry-After": seconds }).end();
    const origin = await serverWith(t, { "/long": busy(3600), "/short": busy(25) });
    await rejectsWith(create(`${origin}/long`), "LOAD_FAILED", /HTTP 429; try again later/);
    setTimeout(() => controller.abort(new Error("enough")), 300);
    await assert.rejects(create(`${origin}/short`, { signal: controller.signal }), /enough/);
  });
});

/** A hub that wants a token, and redirects each file to a signed address of its own. */
async function gatedHub(t) {
  const tokensAtStore = [];
  const stored = (body) => (response, request) => {
    tokensAtStore.push(request.headers.authorization);
    response.end(body);
  };
  const store = await serverWith(t, { "/1/a": stored(split.bytes), "/2/b": stored(split.data) });
  const gated = (path) => (response, request) => {
    if (request.headers.authorization !== "Bearer secret") response.writeHead(401).end();
    else response.writeHead(302, { Location: `${store}${path}?signature=secret` }).end();
  };
  const hub = await serverWith(t, { "/m.onnx": gated("/1/a"), "/w.bin": gated("/2/b") });
  return { url: `${hub}/m.onnx`, tokensAtStore };
}

const withToken = (token) => (address, init) =>
  fetch(address, { ...init, headers: { ...init?.headers, Authorization: `Bearer ${token}` } });

test("a caller's fetch serves the model and its external data", async (t) => {
  const { url, tokensAtStore } = await gatedHub(t);
  await check(url, { fetch: withToken("secret") });
  assert.deepEqual(tokensAtStore, [undefined, undefined]);
  const wrong = create(url, { fetch: withToken("stale") });
  await rejectsWith(wrong, "LOAD_FAILED", /HTTP 401; check the credentials/);
});

test("a redirected Response says how to find its data, and sends no credentials there", async (t) => {
  const { url, tokensAtStore } = await gatedHub(t);
  const fetch = withToken("secret");
  for (const options of [{}, { fetch }]) {
    const advice = /^(?!.*secret).*"w.bin".*redirected.*address and the option "fetch"/;
    await rejectsWith(create(await fetch(url), options), "LOAD_FAILED", advice);
  }
  assert.deepEqual(tokensAtStore, [undefined, undefined]);
});

test("what a caller's fetch throws is not quoted, and what it gives is checked", async (t) => {
  const url = await urlOf(t, servedFile(bytes));
  const failing = () => Promise.reject(new RangeError("the token secret has expired"));
  await rejectsWith(create(url, { fetch: failing }), "LOAD_FAILED", /^(?!.*secret).*RangeError/);
  await rejectsWith(create(url, { fetch: () => bytes }), "INVALID_INPUT", /in place of a Response/);
  const signal = AbortSignal.timeout(20);
  await assert.rejects(create(url, { fetch: () => new Promise(() => {}), signal }), /timeout/);
});

test("a host without storage downloads the model, and says so", async (t) => {
  const warnings = warningsOf(t);
  await check(await urlOf(t, servedFile(bytes)), { cache: true });
  assert.match(warnings.join("\n"), /^onnxlet: cannot keep the model .* storage.*$/);
  await clearCache();
  await rejectsWith(clearCache({}), "INVALID_INPUT", /address of a model/);
});

describe("a large file, which shrinks as it is loaded,", () => {
  const [COUNT, LENGTH] = [30, 300_001];
  const offsetOf = (i) => i * LENGTH * 4;
  const sumOf = (data, layers) =>
    filled("float32", [LENGTH], (i) => layers.reduce((sum, at) => sum + data[at * LENGTH + i], 0));
  const layers = [...Array(COUNT).keys()];
  const run = async (url) => (await runOnce(url, { x: f32([0]) }))[`y${COUNT}`];

  test("is downloaded once", async (t) => {
    const { bytes, data } = layered(COUNT, LENGTH);
    const file = servedFile(bytes);
    assertTensor(await run(await urlOf(t, file)), sumOf(data, layers), EXACT);
    assert.deepEqual(file.log, ["GET"]);
  });

  test("is downloaded again if tensors share its bytes, and must not have changed", async (t) => {
    const tied = layers.map((i) => i % 28);
    const { bytes, data } = layered(COUNT, LENGTH, (i) => ({
      location: "w",
      offset: offsetOf(tied[i]),
    }));
    const file = servedFile(new Uint8Array(data.buffer), { headers: {} });
    const url = `${await serverWith(t, { "/m": bytes, "/w": file.route })}/m`;
    assertTensor(await run(url), sumOf(data, tied), EXACT);
    assert.deepEqual(file.log, ["GET", "GET"]);
    file.faults = [undefined, () => data.fill(-1, 20 * LENGTH, 20 * LENGTH + 1)];
    await rejectsWith(run(url), "LOAD_FAILED", /has changed while it was loading/);
  });
});
