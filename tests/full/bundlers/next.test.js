// Next.js with no configuration, on both of its bundlers.
import { spawn } from "node:child_process";
import { on } from "node:events";
import { join } from "node:path";
import { after, test } from "node:test";
import { launchChromium } from "../browser/chromium.js";
import { command, env } from "../installed/command.js";
import { project } from "../installed/project.js";
import { assertSilero, withSilero } from "../installed/silero.js";
import { assertPage } from "./page.js";

const folder = withSilero(project("bundlers/next"));
const next = join(folder, "node_modules/next/dist/bin/next");

const browser = await launchChromium();
after(() => browser.close());

/** Starts the production server, and gives its origin. */
async function start(t) {
  const words = [next, "start", "--hostname", "127.0.0.1", "--port", "0"];
  const server = spawn(process.execPath, words, {
    cwd: folder,
    env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  t.after(() => server.kill());
  for await (const [text] of on(server.stdout, "data", { close: ["end"] })) {
    const [origin] = String(text).match(/http:\/\/127\.0\.0\.1:\d+/) ?? [];
    if (origin) return origin;
  }
  throw new Error("next start has ended");
}

for (const bundler of ["turbopack", "webpack"]) {
  test(`Next.js on ${bundler}`, async (t) => {
    await command(folder, process.execPath, next, "build", `--${bundler}`);
    const origin = await start(t);
    await t.test("runs Silero in a page", () => assertPage(browser, origin, {}));
    await t.test("runs Silero in the proxy", () => assertPage(browser, origin, { proxy: true }));
    await t.test("runs Silero in a route handler", async () =>
      assertSilero(await (await fetch(`${origin}/api`)).json()),
    );
  });
}
