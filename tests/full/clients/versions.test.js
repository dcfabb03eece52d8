// transformers.js 2, 3 and 4, each installed once as it is and once by the recipe of the docs.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { cached, setUp } from "../../../tools/setup/shell.js";
import { launchChromium } from "../browser/chromium.js";
import { command } from "../installed/command.js";
import { project } from "../installed/project.js";
import { recipes } from "../installed/recipes.js";
import { visit } from "../installed/site.js";
import { devServer } from "../installed/vite.js";

/** Embeddings have a length of 1. */
const TOLERANCE = 1e-5;
/** MiniLM has 22 million weights, in float32. */
const WEIGHT_BYTES = 88e6;

// The project overrides sharp, since the one of version 2 needs an install script.
const { overrides } = JSON.parse(readFileSync(new URL("versions/package.json", import.meta.url)));
const theirs = project("clients/versions", {});
const ours = project("clients/versions", {
  overrides: { ...overrides, ...recipes().indirect.overrides },
});
const models = cached("transformers-js-cache", "minilm", (cacheDir) => {
  mkdirSync(cacheDir);
  setUp(process.execPath, ["in-node.js", "4", JSON.stringify({ cacheDir })], {
    cwd: theirs,
    stdio: ["ignore", "ignore", 2],
  });
});
symlinkSync(models, join(ours, "public"));

const from = (localModelPath) => ({
  localModelPath,
  allowLocalModels: true,
  allowRemoteModels: false,
  useBrowserCache: false,
});

async function inNode(folder, version) {
  const settings = JSON.stringify(from(models));
  const { stdout, stderr } = await command(
    folder,
    process.execPath,
    "in-node.js",
    version,
    settings,
  );
  assert.doesNotMatch(stderr, /^onnxlet/m);
  return JSON.parse(stdout);
}

function check({ rounds, refusal }, expected) {
  const wanted = expected.rounds[0].embeddings.flat();
  const isClose = (value, i) => Math.abs(value - wanted[i]) <= TOLERANCE;
  for (const found of rounds.map(({ embeddings }) => embeddings.flat())) {
    assert.deepEqual([found.length, wanted.length], [768, 768]);
    assert.ok(found.every(isClose), "the embeddings are not onnxruntime's");
  }
  const [first, second] = rounds.map(({ bytes }) => bytes);
  assert.ok(first > WEIGHT_BYTES && second - first < WEIGHT_BYTES / 2, `${first}, then ${second}`);
  assert.equal(refusal, "RELEASED");
}

const browser = await launchChromium();
after(() => browser.close());

test("transformers.js gives onnxruntime's result, and dispose() frees the model", async (t) => {
  const address = await devServer(t, ours);
  for (const version of ["2", "3", "4"]) {
    const expected = await inNode(theirs, version);
    assert.equal(expected.isOnnxlet, false);
    await t.test(`version ${version} in Node`, async () =>
      check(await inNode(ours, version), expected),
    );
    await t.test(`version ${version} in a page of Vite 7's dev server`, async () =>
      check(await visit(browser, address, [version, from("/")]), expected),
    );
  }
});
