// CI's share of `npm run test:hosts`: the installed tarball in Chromium.
import { test } from "node:test";
import { launchChromium } from "./browser/chromium.js";
import { testBrowser } from "./hosts/browsers.js";

test("Chromium", async (t) => testBrowser(t, await launchChromium()));
