// The built page in Chromium, for the tests of its views.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after } from "node:test";
import { prepareDemo } from "../../../tools/demo/prepare.js";
import { launchChromium, WITH_WEBGPU } from "../browser/chromium.js";

prepareDemo();
const { buildSite } = await import("../../../tools/demo/bundle.js");
const { serve } = await import("../../../tools/demo/server.js");
const server = await serve(await buildSite(), 0);
const browser = await launchChromium(WITH_WEBGPU);
after(() => Promise.all([browser.close(), server.close()]));

/** The narrowest screen that the page is made for, as the `device` of `openView`. */
export const PHONE = { viewport: { width: 320, height: 640 }, hasTouch: true, isMobile: true };

/**
 * A view in a fresh profile. The page must not throw, send anything, or ask any host but its own
 * and the `hub` of hub.js. `page.requested` lists what it asked for.
 */
export async function openView(t, view, hub, device = {}) {
  const permissions = ["clipboard-read", "clipboard-write"];
  const context = await browser.newContext({ permissions, ...device });
  context.setDefaultTimeout(120_000);
  const faults = [];
  const page = Object.assign(await context.newPage(), { requested: [] });
  page.on("pageerror", (error) => faults.push(error.message));
  context.on("request", (request) => {
    const address = request.url().replace(/^blob:/, "");
    const isKnown = [server.address, "data:", ...(hub?.origins ?? [])].some((start) =>
      address.startsWith(start),
    );
    if (!isKnown || !/^(GET|HEAD)$/.test(request.method()))
      faults.push(`${request.method()} ${address}`);
    page.requested.push(address);
  });
  await hub?.standIn(context);
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(`${server.address}#${view}`);
  return page;
}

/** What a status line says when its job has ended. */
export function outcome(page, within = "main") {
  return page.locator(`${within} [role=status]:is(.idle, .failed)`).textContent();
}

export function file(name, content) {
  return { name, mimeType: "application/octet-stream", buffer: Buffer.from(content) };
}

export async function save(page, name) {
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name }).click();
  const saved = await download;
  return { name: saved.suggestedFilename(), bytes: readFileSync(await saved.path()) };
}
