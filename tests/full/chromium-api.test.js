// What only a page has: threads under isolation, the proxy, other origins, a CSP and pictures.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { extname, join } from "node:path";
import { after, test } from "node:test";
import { root } from "../../tools/setup/shell.js";
import { arithmetic, counting, decoder, parallel, tables, weighted } from "../api/models.js";
import { serverWith } from "../api/surroundings.js";
import { decodeValue, outputMismatch } from "../support/cases.js";
import { readCases } from "../support/generated.js";
import { f32, model, node } from "../support/index.js";
import { launchChromium } from "./browser/chromium.js";

const ISOLATED = {
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
};
const CORS = { "Access-Control-Allow-Origin": "*", "Cross-Origin-Resource-Policy": "cross-origin" };
const STRICT = { "Content-Security-Policy": "default-src 'self' 'wasm-unsafe-eval'" };
const TYPES = { ".js": "text/javascript", ".wasm": "application/wasm" };

const sending = (type, body) => (response) => response.setHeader("Content-Type", type).end(body);
const external = weighted(2_000_000, { location: "w.bin" });
const routes = {
  "/arithmetic": arithmetic,
  "/counting": counting,
  "/decoder": decoder("float32"),
  "/defaulted": model({
    inputs: { x: "float32[1]", k: "float32[1]" },
    initializers: { k: f32([1]) },
    nodes: [node("Sub", "x, k", "less"), node("Log", "less", "y")],
    outputs: ["y"],
  }),
  "/heavy": tables(1, 50e6),
  "/parallel": parallel,
  "/weighted": external.bytes,
  "/w.bin": external.data,
};
for (const name of readdirSync(join(root, "dist")).filter((name) => TYPES[extname(name)])) {
  routes[`/${name}`] = sending(TYPES[extname(name)], readFileSync(join(root, "dist", name)));
}

const browser = await launchChromium();
after(() => browser.close());

/** Calls `action` in a page that has the library from a script tag, or else from a module. */
async function inPage(t, action, { headers, isRemote, isTag, argument } = {}) {
  const library = isRemote ? await serverWith(t, routes, CORS) : "";
  const start = `import * as ort from "${library}/index.js"; window.ort = ort;`;
  const script = isTag ? `src="${library}/onnxlet.min.js"` : 'type="module" src="/start.js"';
  const site = {
    ...routes,
    "/": sending("text/html", `<!doctype html><script ${script}></script>`),
    "/start.js": sending("text/javascript", start),
  };
  const page = await browser.newPage();
  t.after(() => page.close());
  const seen = { warnings: [], wasm: [], workers: 0 };
  page.on("console", (line) => /^onnxlet/.test(line.text()) && seen.warnings.push(line.text()));
  page.on("request", (request) => /\.wasm$/.test(request.url()) && seen.wasm.push(request.url()));
  page.on("worker", () => seen.workers++);
  await page.goto(await serverWith(t, site, headers));
  return { result: await page.evaluate(action, argument), ...seen };
}

/** Whether two sessions under these settings give the softmax of equal numbers. */
async function runParallel(settings) {
  Object.assign(ort.env.wasm, settings);
  await ort.InferenceSession.create("/parallel");
  const session = await ort.InferenceSession.create("/parallel");
  const { y } = await session.run({ x: new ort.Tensor(new Float32Array(2 ** 21), [2048, 1024]) });
  return y instanceof ort.Tensor && y.data.every((value) => value === 1 / 1024);
}

for (const [place, where] of Object.entries({
  "as a module under a strict CSP": { headers: { ...ISOLATED, ...STRICT } },
  "as a script tag": { headers: ISOLATED, isTag: true },
  "as a module from another origin": { headers: ISOLATED, isRemote: true },
  "as a script tag from another origin": { headers: ISOLATED, isRemote: true, isTag: true },
})) {
  for (const proxy of [false, true]) {
    test(`threads ${proxy ? "and the proxy " : ""}work ${place}, on one wasm file`, async (t) => {
      const argument = { numThreads: 3, proxy };
      const { result, warnings, wasm, workers } = await inPage(t, runParallel, {
        ...where,
        argument,
      });
      assert.deepEqual([result, warnings, workers], [true, [], proxy ? 3 : 2]);
      assert.match(wasm.join(), /^[^,]*relaxed-threads\.wasm$/);
    });
  }
}

test("without isolation there is one thread, and one warning if more were asked for", async (t) => {
  for (const numThreads of [0, 4]) {
    const { result, warnings, wasm, workers } = await inPage(t, runParallel, {
      argument: { numThreads },
    });
    assert.deepEqual([result, workers, warnings.length], [true, 0, numThreads ? 1 : 0]);
    assert.match(wasm.join(), /^[^,]*relaxed\.wasm$/);
  }
});

test("where a CSP forbids workers, the page runs the model and says so", async (t) => {
  const headers = { ...ISOLATED, "Content-Security-Policy": "worker-src 'none'" };
  const argument = { numThreads: 2, proxy: true };
  const { result, warnings } = await inPage(t, runParallel, { headers, argument });
  assert.equal(result, true);
  assert.match(warnings.join(), /ignoring env.wasm.proxy.*running on one thread/);
});

test("a worker that neither starts nor fails does not hold up the session", async (t) => {
  const { result, warnings } = await inPage(
    t,
    async () => {
      globalThis.Worker = class {
        postMessage() {}
      };
      ort.env.wasm.numThreads = 2;
      const session = await ort.InferenceSession.create("/arithmetic");
      return (await session.run({ x: new ort.Tensor("float32", [4]) })).twice.data[0];
    },
    { headers: ISOLATED },
  );
  assert.equal(result, 8);
  assert.match(warnings.join(), /a worker has not started/);
});

test("a signal ends the wait for a proxy that neither starts nor fails", async (t) => {
  const { result, warnings } = await inPage(t, () => {
    const controller = new AbortController();
    globalThis.Worker = class {
      timer = setTimeout(() => controller.abort("enough"));
    };
    ort.env.wasm.proxy = true;
    return ort.InferenceSession.create("/arithmetic", { signal: controller.signal }).catch(String);
  });
  assert.deepEqual([result, warnings], ["enough", []]);
});

test("the proxy takes a feed for an initializer, and gives extra outputs and ranges", async (t) => {
  const { result } = await inPage(t, async () => {
    ort.env.wasm.proxy = true;
    const session = await ort.InferenceSession.create("/defaulted", { extraOutputs: ["less"] });
    const [x, k] = [3, 5].map((value) => new ort.Tensor("float32", [value]));
    const { outputs, nodes } = await session.profile({ x, k });
    const { less } = await session.run({ x }, ["less"]);
    return [outputs.less.data[0], nodes.map(({ nans }) => nans), less.data[0]];
  });
  assert.deepEqual(result, [-2, [0, 1], 2]);
});

test("the proxy leaves feeds intact, and names wrong files and feeds", async (t) => {
  const action = async () => {
    const { env, InferenceSession, Tensor } = ort;
    env.wasm.proxy = true;
    const failure = (promise) => promise.catch((e) => `${e.code} ${e.message}`);
    const session = await InferenceSession.create("/counting");
    const x = new Tensor(new Float32Array(new SharedArrayBuffer(12), 4, 1).fill(5));
    const trips = new Tensor("int64", [2]);
    const sums = [await session.run({ x, trips }), await session.run({ x, trips })];
    const detaching = {
      trips,
      get x() {
        structuredClone(trips.data.buffer, { transfer: [trips.data.buffer] });
        return x;
      },
    };
    return [
      sums.map(({ y }) => y.data[0]),
      await failure(session.run(detaching)),
      await failure(InferenceSession.create("/")),
    ];
  };
  const [sums, detached, page] = (await inPage(t, action, { headers: ISOLATED })).result;
  assert.deepEqual(sums, [7, 7]);
  assert.match(detached, /^INVALID_INPUT .*detached/);
  assert.match(page, /^INVALID_MODEL .*HTML page/);
});

test("a CSP without wasm, and a model on an origin without CORS, say what to change", async (t) => {
  const fail = (url) => ort.InferenceSession.create(url).catch((e) => `${e.code} ${e.message}`);
  const headers = { "Content-Security-Policy": "default-src 'self'" };
  const forbidden = await inPage(t, fail, { headers, argument: "/arithmetic" });
  assert.match(forbidden.result, /^LOAD_FAILED .*Add 'wasm-unsafe-eval'/s);
  const remote = await inPage(t, fail, { argument: `${await serverWith(t, routes)}/arithmetic` });
  assert.match(remote.result, /^LOAD_FAILED .*CORS/);
});

test("the proxy loads external data, overlaps, cancels, fails and releases", async (t) => {
  const { result } = await inPage(t, async () => {
    const { env, InferenceSession, OnnxletError, Tensor } = ort;
    env.wasm.proxy = true;
    const failure = (promise) =>
      promise.catch((e) => (e instanceof OnnxletError ? e.code : e.name));
    const heavy = await InferenceSession.create("/weighted");
    const x = new Tensor("float32", [1]);
    const { y } = await heavy.run({ x });
    await heavy.release();
    const counter = await InferenceSession.create("/counting");
    const count = (trips, options) =>
      counter.run({ x, trips: new Tensor("int64", [trips]) }, options);
    const cancelled = failure(count(2n ** 62n, { signal: AbortSignal.timeout(100) }));
    const sums = (await Promise.all([count(1000), count(2)])).map(({ y }) => y.data[0]);
    const failures = [
      await cancelled,
      await failure(counter.run({ x, trips: x })),
      await failure(InferenceSession.create(Uint8Array.of(8, 10))),
    ];
    const endless = failure(count(2n ** 62n));
    await new Promise((resolve) => setTimeout(resolve, 50));
    await counter.release();
    return [y.data.every((value, i) => value === i + 1), sums, [...failures, await endless]];
  });
  const failures = ["TimeoutError", "INVALID_INPUT", "INVALID_MODEL", "RELEASED"];
  assert.deepEqual(result, [true, [1001, 3], failures]);
});

test("resident outputs stay in the proxy's worker, and can be read on the page", async (t) => {
  const action = async (proxy) => {
    const { env, InferenceSession, Tensor } = ort;
    env.wasm.proxy = proxy;
    const session = await InferenceSession.create("/decoder");
    let largestFeed = 0;
    const { postMessage } = Worker.prototype;
    Worker.prototype.postMessage = function (message, buffers) {
      largestFeed = Math.max(largestFeed, ...buffers.map(({ byteLength }) => byteLength));
      postMessage.call(this, message, buffers);
    };
    const step = ({ keys, values }, options) => {
      const data = Float32Array.from({ length: 128 }, (_, i) => Math.sin(i + keys.dims[2]));
      const feeds = { x: new Tensor(data, [1, 1, 128]), pastKeys: keys, pastValues: values };
      return session.run(feeds, { resident: ["keys", "values"], ...options });
    };
    const empty = new Tensor("float32", [], [1, 2, 0, 64]);
    const steps = [{ keys: empty, values: empty }];
    while (steps.length <= 60) steps.push(await step(steps.at(-1)));
    const branch = await step(steps[30], { consume: ["pastKeys"] });
    const sent = largestFeed;
    const locations = [steps[30].keys.location, steps[30].values.location];
    const consumed = await step(steps[30]).catch(({ code }) => code);
    steps[50].values.data.fill(3);
    const changed = await step(steps[50]);
    await session.release();
    env.wasm.proxy = false;
    const local = await InferenceSession.create("/decoder");
    const { keys: pastKeys, values: pastValues } = steps[60];
    const x = new Tensor(new Float32Array(128), [1, 1, 128]);
    const moved = await local.run({ x, pastKeys, pastValues });
    const tensors = [steps[60].keys, steps[59].values, branch.keys, changed.y, moved.y];
    return { sent, locations, consumed, values: tensors.map(({ data }) => [...data]) };
  };
  const { result } = await inPage(t, action, { argument: true });
  assert.deepEqual(
    [result.sent, result.locations, result.consumed],
    [512, ["none", "cpu-pinned"], "RELEASED"],
  );
  assert.deepEqual(result.values, (await inPage(t, action, { argument: false })).result.values);
});

test("a page gets its thread back in a long run, and in a loop of short ones", async (t) => {
  const { result } = await inPage(t, async () => {
    const session = await ort.InferenceSession.create("/counting");
    const x = new ort.Tensor("float32", [0]);
    const count = async (trips) =>
      (await session.run({ x, trips: new ort.Tensor("int64", [trips]) })).y.data[0];
    // This clock moves only when it is read, so the machine's speed does not matter.
    let now = 0;
    performance.now = () => {
      now += 0.01;
      return now;
    };
    const turnsIn = async (work) => {
      await new Promise((resolve) => setTimeout(resolve));
      const times = [now];
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => port2.postMessage(now - times.at(-1) > 1 && times.push(now));
      port2.postMessage(0);
      const sum = await work();
      port1.close();
      const gaps = [...times.slice(1), now].map((time, i) => time - times[i]);
      return { sum, longest: Math.max(...gaps), mean: (now - times[0]) / gaps.length };
    };
    const loop = async () => {
      let sum = 0;
      for (let i = 0; i < 3000; i++) {
        sum += await count(5);
        // The page's own work between two runs.
        now += 0.1;
      }
      return sum;
    };
    return [await turnsIn(loop), await turnsIn(() => count(15_000))];
  });
  for (const { sum, longest, mean } of result) {
    assert.equal(sum, 15_000);
    assert.ok(longest < 35 && mean > 10, `turns of ${mean} ms, and up to ${longest}`);
  }
});

test("runs that a page puts off end in order, and release lets them", async (t) => {
  const { result } = await inPage(t, async () => {
    const session = await ort.InferenceSession.create("/counting");
    const [x, ended] = [new ort.Tensor("float32", [0]), []];
    const count = async (trips) => {
      const { y } = await session.run({ x, trips: new ort.Tensor("int64", [trips]) });
      ended.push(y.data[0]);
    };
    const runs = [count(500_000), count(2)];
    x.data[0] = 100;
    await session.release();
    await Promise.all(runs);
    return [ended, await count(1).catch(({ code }) => code)];
  });
  assert.deepEqual(result, [[500_000, 2], "RELEASED"]);
});

for (const proxy of [false, true]) {
  test(`forgotten sessions are collected in a loop of awaits${proxy ? ", under the proxy" : ""}`, async (t) => {
    const action = async (proxy) => {
      ort.env.wasm.proxy = proxy;
      const bytes = await (await fetch("/heavy")).arrayBuffer();
      const data = new Float32Array(50e6).fill(2);
      const options = { externalData: [{ path: "w", data }] };
      for (let i = 0; i < 24; i++) await ort.InferenceSession.create(bytes, options);
      const session = await ort.InferenceSession.create(bytes, options);
      return (await session.run({ at: new ort.Tensor("int64", [-1]) })).y.data[0];
    };
    assert.equal((await inPage(t, action, { argument: proxy })).result, 2);
  });
}

test("the reader of .ort files is fetched for such a file, and for no other", async (t) => {
  const [{ model, dataSets, tolerance }] = readCases(join(root, "tests/reference/ort.jsonl"));
  const action = async ({ model, x, proxy }) => {
    const fetches = () =>
      performance.getEntriesByType("resource").filter(({ name }) => /-ort\.js$/.test(name)).length;
    ort.env.wasm.proxy = proxy;
    await ort.InferenceSession.create("/arithmetic");
    const before = fetches();
    const session = await ort.InferenceSession.create(`data:;base64,${model}`);
    const { y } = await session.run({ x: new ort.Tensor(x.type, x.data, x.dims) });
    return [before, fetches(), { type: y.type, dims: y.dims, data: y.data }];
  };
  const [{ inputs, outputs }] = dataSets;
  for (const where of [{}, { isTag: true, isRemote: true, proxy: true }]) {
    const argument = { model, x: decodeValue(inputs.x), proxy: where.proxy };
    const [before, after, y] = (await inPage(t, action, { ...where, argument })).result;
    assert.deepEqual([before, after, outputMismatch({ y }, outputs, tolerance)], [0, 1, undefined]);
  }
});

test("a picture survives the way through a tensor and a data: URL", async (t) => {
  const pixels = [0, 51, 255, 255, 200, 100, 7, 255];
  const roundTrip = async (pixels) => {
    const first = await ort.Tensor.fromImage(new ImageData(Uint8ClampedArray.from(pixels), 2));
    const second = await ort.Tensor.fromImage(first.toDataURL());
    const larger = await ort.Tensor.fromImage(second.toImageData(), { resizedHeight: 5 });
    return [[...second.toImageData().data], larger.dims];
  };
  const { result } = await inPage(t, roundTrip, { argument: pixels });
  assert.deepEqual(result, [pixels, [1, 3, 5, 2]]);
});
