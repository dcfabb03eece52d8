// A real model on WebGPU in Chromium and in Deno, on software adapters, against native onnxruntime.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { checkOutputs } from "../../../tools/models/agreement.js";
import { root } from "../../../tools/setup/shell.js";
import { webgpuVariables } from "../../../tools/webgpu/setup.js";
import { launchChromium, WITH_WEBGPU } from "../browser/chromium.js";
import { command, env } from "../installed/command.js";
import { project } from "../installed/project.js";
import { siteOf, visit } from "../installed/site.js";
import { storedCases } from "../installed/stored-cases.js";

const NAME = "minilm";
const PAGES = join(root, "tests/full/hosts/webgpu");
const { folder, inputs, outputs } = await storedCases(NAME);

function assertResults({ results, onGpu }) {
  assert.ok(onGpu > 0);
  for (const [i, expected] of outputs.entries()) checkOutputs(NAME, results[i], expected);
}

test(`${NAME} is right in Chromium`, async (t) => {
  const browser = await launchChromium(WITH_WEBGPU);
  t.after(() => browser.close());
  for (const page of ["module", "script"]) {
    for (const [place, how] of Object.entries({
      "the page": {},
      "a worker": { worker: true },
      "the proxy": { settings: { proxy: true } },
    })) {
      await t.test(`from the ${page}, in ${place}`, async (t) => {
        const { origin, wasm } = await siteOf(t, [PAGES, join(root, "dist"), folder]);
        const job = { model: "/model.onnx", cases: inputs, ...how };
        const found = await visit(browser, `${origin}/${page}.html`, job);
        assertResults(found);
        assert.equal(found.hasDevice, place !== "the proxy");
        assert.deepEqual(wasm, ["onnxlet-webgpu.wasm"]);
      });
    }
  }
});

test(`${NAME} is right in Deno`, async () => {
  const installed = project("hosts/runtimes");
  cpSync(join(PAGES, "run-model.js"), join(installed, "run-model.js"));
  Object.assign(env, webgpuVariables());
  const { stdout } = await command(
    installed,
    join(installed, "node_modules/.bin/deno"),
    ...["run", "--allow-read", "--allow-sys", "--unstable-webgpu", "webgpu.js"],
    JSON.stringify({ model: join(folder, "model.onnx"), cases: inputs }),
  );
  assertResults(JSON.parse(stdout));
});
