// The installed package outside browsers.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { condaEnvironment } from "../../../tools/setup/conda.js";
import { output } from "../../../tools/setup/shell.js";
import { assertBackendSuite, withBackendSuite } from "../installed/backend.js";
import { command } from "../installed/command.js";
import { project } from "../installed/project.js";
import { assertSilero, withSilero } from "../installed/silero.js";

const folder = withBackendSuite(withSilero(project("hosts/runtimes")));
const installed = (name) => join(folder, "node_modules/.bin", name);
const newestNode = join(condaEnvironment("toolchain", "tools/environment.yml"), "node");

/** The JSON that a program prints. A warning, as of a thread that did not start, is a failure. */
async function resultOf(...words) {
  const { stdout, stderr } = await command(folder, ...words);
  assert.equal(stderr, "");
  return JSON.parse(stdout);
}

// Bun's install script is what puts its program in place.
await command(folder, "npm", "rebuild", "bun");

for (const [name, program] of Object.entries({
  "Node 20": [join(condaEnvironment("node-20", "tests/full/hosts/node-20.yml"), "node")],
  "the newest Node": [newestNode],
  Bun: [installed("bun"), "--no-install"],
  Deno: [installed("deno"), "run", "--allow-read", "--allow-sys"],
})) {
  for (const [form, entry, threads] of [
    ["import", "onnxlet", "0"],
    ["require", "onnxlet", "2"],
    ["import", "onnxlet/inline", "0"],
  ]) {
    test(`Silero runs in ${name} by ${form} of ${entry}, with numThreads ${threads}`, async () =>
      assertSilero(await resultOf(...program, "main.js", form, entry, threads)));
  }
}

test("Silero runs in workerd", async () => {
  const { stdout } = await command(folder, installed("workerd"), "test", "workerd.capnp");
  assertSilero(JSON.parse(stdout));
});

test("Silero runs and the backend suite passes in JavaScriptCore", async () => {
  assert.ok(
    output("which", ["jsc"]),
    "install JavaScriptCore's shell (apt: libjavascriptcoregtk-4.0-bin)",
  );
  const { silero, backend } = await resultOf("jsc", "-m", "jsc.js");
  assertSilero(silero);
  assertBackendSuite(backend);
});

for (const file of readdirSync(join(folder, "node_modules/onnxlet/dist"))) {
  const [, build] = file.match(/^onnxlet-(.*)\.wasm$/) ?? [];
  if (!build) continue;
  test(`the backend suite passes on ${file}`, async () =>
    assertBackendSuite(await resultOf(newestNode, "backend.js", build)));
}
