// onnxlet installed under onnxruntime's names, by each recipe of docs/migration.md.
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { join } from "node:path";
import { after, test } from "node:test";
import { launchChromium } from "../browser/chromium.js";
import { command } from "../installed/command.js";
import { project } from "../installed/project.js";
import { recipes } from "../installed/recipes.js";
import { withSilero } from "../installed/silero.js";
import { devServer } from "../installed/vite.js";
import { assertPage } from "./page.js";

const browser = await launchChromium();
after(() => browser.close());

for (const [name, recipe] of Object.entries(recipes())) {
  test(`the recipe for ${name} dependencies`, async (t) => {
    const root = withSilero(project("bundlers/replaced", recipe));
    if (name === "direct") {
      // The lock file has a copy of this library's own, which npm would keep.
      await command(root, "npm", "uninstall", "--ignore-scripts", "dependent");
      await command(root, "npm", "install", "--ignore-scripts", "--save-dev", "file:dependent");
    }

    await t.test("gives onnxlet to the project and to its libraries", () => {
      for (const [user, dependency] of [
        [".", "onnxruntime-web"],
        ["node_modules/peer", "onnxruntime-web"],
        ["node_modules/dependent", "onnxruntime-web"],
        ["node_modules/dependent", "onnxruntime-node"],
      ]) {
        const require = createRequire(join(root, user, "package.json"));
        assert.ok(require(dependency).env.versions.onnxlet, `${dependency} of ${user}`);
      }
    });

    await t.test("needs no set-up in Vite 7's dev server, for threads or the proxy", async (t) => {
      const address = await devServer(t, root);
      await assertPage(browser, `${address}?peer`, { numThreads: 1 });
      await assertPage(browser, `${address}?dependent`, { numThreads: 2, proxy: true });
    });
  });
}
