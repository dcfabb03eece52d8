// CI's share of `npm run test:hosts`: the installed tarball in Chromium.
import { test } from "node:test";
import { launchChromium } from "./browser/chromium.js";
import { testBrowser } from "./hosts/browsers.js";
import { visit } from "./installed/site.js";

test("Chromium", async (t) => {
  const browser = await launchChromium();
  t.after(() => browser.close());
  await testBrowser(t, (address, argument) => visit(browser, address, argument));
});
