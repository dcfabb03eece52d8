// Real models on WebGPU in Chromium and in Deno, on software adapters, against native onnxruntime.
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

const PAGES = join(root, "tests/full/hosts/webgpu");

/** A model's folder, the inputs of its last case, and a check of what run-model.js makes of them. */
async function trialOf(name) {
  const { folder, inputs, outputs } = await storedCases(name);
  const check = ({ results, onGpu }) => {
    assert.ok(onGpu > 0);
    checkOutputs(name, results[0], outputs.at(-1));
  };
  return { folder, cases: inputs.slice(-1), check };
}

test("Chromium", async (t) => {
  const browser = await launchChromium(WITH_WEBGPU);
  t.after(() => browser.close());
  // SwiftShader is slow, and the two forms differ only in how they find their files.
  for (const [page, name] of Object.entries({ script: "silero-vad", module: "minilm" })) {
    const { folder, cases, check } = await trialOf(name);
    for (const [place, how] of Object.entries({
      "the proxy": { settings: { proxy: true } },
      "a worker": { worker: true },
      "the page": {},
    })) {
      await t.test(`${name} is right from the ${page}, in ${place}`, async (t) => {
        const { origin, wasm } = await siteOf(t, [PAGES, join(root, "dist"), folder]);
        const job = { model: "/model.onnx", cases, ...how };
        const found = await visit(browser, `${origin}/${page}.html`, job);
        check(found);
        assert.equal(found.hasDevice, place !== "the proxy");
        assert.deepEqual(wasm, ["onnxlet-webgpu.wasm"]);
      });
    }
  }
});

test("minilm is right in Deno", async () => {
  const { folder, cases, check } = await trialOf("minilm");
  const installed = project("hosts/runtimes");
  cpSync(join(PAGES, "run-model.js"), join(installed, "run-model.js"));
  Object.assign(env, webgpuVariables());
  const { stdout } = await command(
    installed,
    join(installed, "node_modules/.bin/deno"),
    ...["run", "--allow-read", "--allow-sys", "--unstable-webgpu", "webgpu.js"],
    JSON.stringify({ model: join(folder, "model.onnx"), cases }),
  );
  check(JSON.parse(stdout));
});
