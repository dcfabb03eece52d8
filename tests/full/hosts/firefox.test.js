import { test } from "node:test";
import { launchFirefox } from "../browser/firefox.js";
import { testBrowser } from "./browsers.js";

test("Firefox", async (t) => testBrowser(t, await launchFirefox()));
