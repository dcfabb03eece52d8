// Libraries that are written for onnxruntime, installed once as they are and once with `overrides`.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { repositories } from "../../../tools/models/index.js";
import { launchChromium, WITH_WEBGPU } from "../browser/chromium.js";
import { command } from "../installed/command.js";
import { project, tarball } from "../installed/project.js";
import { siteOf, visit } from "../installed/site.js";

/** Embeddings have a length of 1, and the other numbers are probabilities. */
const TOLERANCE = 1e-4;

/** What each pipeline must say, so that agreeing on nonsense does not pass. */
const TASKS = {
  "feature-extraction": /^\[\[(-?[\d.e-]+,){383}/,
  "text-classification": /^\[\[{"label":"POSITIVE".*\],\[{"label":"NEGATIVE"/,
  "image-classification": /^\[{"label":"[^"]*cat/,
  "automatic-speech-recognition": / world/i,
  "text-generation": /Paris/,
};

const models = repositories();
const theirs = project("clients/project", {});
const ours = project("clients/project", {
  overrides: { "onnxruntime-web": tarball(), "onnxruntime-node": tarball() },
});
const browser = await launchChromium();
after(() => browser.close());

function assertClose(actual, expected, path = "result") {
  if (typeof expected === "number") {
    assert.ok(Math.abs(actual - expected) <= TOLERANCE, `${path} is ${actual}, not ${expected}`);
  } else if (typeof expected === "object") {
    assert.deepEqual(Object.keys(actual), Object.keys(expected), path);
    for (const key in expected) assertClose(actual[key], expected[key], `${path}.${key}`);
  } else {
    assert.equal(actual, expected, path);
  }
}

function assertSame(onOnnxlet, onOnnxruntime) {
  assert.deepEqual(
    [onOnnxlet, onOnnxruntime].map(({ versions }) => "onnxlet" in versions),
    [true, false],
  );
  assertClose(onOnnxlet.result, onOnnxruntime.result);
}

/** Builds one of a project's pages with Vite, and serves it beside these folders. */
async function siteFor(t, root, page, folders) {
  const { build } = await import(pathToFileURL(join(root, "node_modules/vite/dist/node/index.js")));
  await build({ root, logLevel: "error", build: { rollupOptions: { input: join(root, page) } } });
  const { origin, wasm } = await siteOf(t, [join(root, "dist"), models, ...folders]);
  return { address: `${origin}/${page}`, wasm };
}

test("transformers.js", async (t) => {
  const inNode = async (folder, ...tasks) =>
    JSON.parse((await command(folder, process.execPath, "in-node.js", models, ...tasks)).stdout);
  const expected = await inNode(theirs, ...Object.keys(TASKS));
  const { address, wasm } = await siteFor(t, ours, "transformers.html", []);

  for (const [task, sense] of Object.entries(TASKS)) {
    await t.test(`${task} in Node gives onnxruntime's result`, async () => {
      assert.match(JSON.stringify(expected[task].result), sense);
      assertSame((await inNode(ours, task))[task], expected[task]);
    });
    await t.test(`${task} in a page gives onnxruntime's result`, async () => {
      wasm.length = 0;
      assertSame(await visit(browser, address, { task }), expected[task]);
      assert.equal(wasm.length, 1);
    });
  }

  const withGpu = await launchChromium(WITH_WEBGPU);
  t.after(() => withGpu.close());
  // The second keeps its caches in GPU buffers. The others take minutes on a software adapter.
  for (const task of ["feature-extraction", "text-generation"]) {
    await t.test(`${task} on WebGPU gives onnxruntime's result`, async () => {
      wasm.length = 0;
      assertSame(await visit(withGpu, address, { task, device: "webgpu" }), expected[task]);
      assert.match(wasm.join(), /^assets\/onnxlet-webgpu[^,]*$/);
    });
  }
});

test("vad-web gives onnxruntime's segments, and its probabilities with each model", async (t) => {
  const vad = createRequire(join(theirs, "package.json")).resolve("@ricky0123/vad-web");
  const onnxruntime = createRequire(vad).resolve("onnxruntime-web");
  const theirSite = await siteFor(
    t,
    theirs,
    "vad.html",
    [vad, onnxruntime].map((file) => dirname(file)),
  );
  const expected = await visit(browser, theirSite.address);
  assert.equal(expected.result.segments.length, 1);

  const { address, wasm } = await siteFor(t, ours, "vad.html", [dirname(vad)]);
  assertSame(await visit(browser, address), expected);
  assert.equal(wasm.length, 1);
});
