// Clients that ask for WebGPU, in Chromium, against their results on the CPU.
import assert from "node:assert/strict";
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { speechDifference } from "../../../tools/models/speech.js";
import { root } from "../../../tools/setup/shell.js";
import { launchChromium, WITH_WEBGPU } from "../browser/chromium.js";
import { project } from "../installed/project.js";
import { recipes } from "../installed/recipes.js";
import { ISOLATED, siteOf, visit } from "../installed/site.js";
import { writeFiles } from "./webgpu-files.js";

/** The distance between embeddings of length 1, as tools/models/README.md bounds each format. */
const BOUNDS = { fp32: 1e-3, fp16: 2.5e-3, q8: 0.1, q4: 2.5e-3, q4f16: 2.5e-3 };

const { dependencies } = JSON.parse(readFileSync(new URL("webgpu/package.json", import.meta.url)));
const { direct } = recipes();
const folder = project("clients/webgpu", {
  ...direct,
  dependencies: { ...dependencies, ...direct.dependencies },
});
copyFileSync(join(root, "tools/webgpu/census.js"), join(folder, "census.js"));
const { build } = await import(pathToFileURL(join(folder, "node_modules/vite/dist/node/index.js")));
await build({ root: folder, logLevel: "error" });
writeFiles(join(folder, "dist"));

const browser = await launchChromium(WITH_WEBGPU);
after(() => browser.close());
const { origin } = await siteOf({ after }, [join(folder, "dist")], ISOLATED);
/** kokoro-js takes its voices from the hub alone, so the page gets them from here. */
const standInForHub = (page) =>
  page.route("https://huggingface.co/**", (route) => {
    const { pathname } = new URL(route.request().url());
    const file = pathname.split("/resolve/main/")[1];
    route.fulfill({ path: join(folder, "node_modules/kokoro-js", file) });
  });
const run = (job, options) => visit(browser, `${origin}/index.html`, [job, options], standInForHub);

/** The results on the GPU and on the CPU. */
async function onBoth(job, options, devices = ["webgpu", "wasm"]) {
  const onGpu = await run(job, { ...options, device: devices[0] });
  const onCpu = await run(job, { ...options, device: devices[1] });
  assert.deepEqual([onGpu.dispatches > 0, onCpu.dispatches], [true, 0]);
  return [onGpu.result, onCpu.result];
}

for (const version of [3, 4]) {
  for (const [dtype, bound] of Object.entries(BOUNDS)) {
    test(`transformers.js ${version} embeds in ${dtype}`, async () => {
      const [actual, expected] = await onBoth("embed", { version, dtype });
      assert.equal(expected.length, 384);
      const distance = Math.hypot(...expected.map((value, i) => actual[i] - value));
      assert.ok(distance <= bound, `the embeddings are ${distance} apart`);
    });
  }

  const dtype = version === 3 ? "q4" : "q4f16";
  test(`transformers.js ${version} generates in ${dtype}`, async () => {
    const [actual, expected] = await onBoth("chat", { version, dtype });
    assert.match(expected, /upon a time/);
    assert.equal(actual, expected);
  });

  test(`200 generations of transformers.js ${version} leave memory level`, async (t) => {
    const bytes = await run("generateOften", { version, count: 200 });
    const [early, late] = [bytes.slice(0, 50), bytes.slice(50)].map((part) => Math.max(...part));
    t.diagnostic(`${early} bytes, and then ${late}`);
    assert.ok(early > 0 && late <= early, `${early} bytes become ${late}`);
  });
}

test("kokoro-js speaks", async () => {
  const [actual, expected] = await onBoth("speak");
  assert.ok(expected.length > 12_000, "the speech lasts over half a second");
  assert.equal(speechDifference(Float32Array.from(actual), Float32Array.from(expected)), undefined);
});

test("@imgly/background-removal cuts out", async () => {
  const [actual, expected] = await onBoth("removeBackground", {}, ["gpu", "cpu"]);
  assert.ok(Math.max(...expected) - Math.min(...expected) > 50, "the mask has a shape");
  assert.ok(expected.every((alpha, i) => Math.abs(actual[i] - alpha) <= 1));
});
