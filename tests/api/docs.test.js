// Runs the examples of the docs. A comment after console.log is what it must print.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../../tools/setup/shell.js";
import { arithmetic } from "./models.js";
import { folderWith, runNode } from "./surroundings.js";

for (const page of ["README.md", "docs/api.md", "docs/migration.md"]) {
  test(`the examples of ${page} print what they say`, async (t) => {
    const folder = folderWith(t, { "model.onnx": arithmetic });
    mkdirSync(join(folder, "node_modules"));
    symlinkSync(root, join(folder, "node_modules/onnxlet"), "junction");
    const examples = [...readFileSync(join(root, page), "utf8").matchAll(/^```js\n(.*?)^```/gms)];
    assert.notEqual(examples.length, 0);
    for (const [, code] of examples) {
      const promised = Array.from(code.matchAll(/console\.log.* \/\/ (.*\n)/g), ([, line]) => line);
      const { stdout } = await runNode(["--input-type=module", "-e", code], folder);
      assert.equal(stdout, promised.join(""), code);
    }
  });
}
