import { installPackages } from "../../../tools/setup/packages.js";
import { output } from "../../../tools/setup/shell.js";

/** Without this there is no adapter on a machine that has no GPU. With it there is SwiftShader. */
export const WITH_WEBGPU = "--enable-unsafe-webgpu";

/**
 * Playwright's Browser for the Chromium that CHROMIUM names, or for the one on PATH.
 * @param {string[]} flags
 */
export async function launchChromium(...flags) {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const executablePath =
    process.env.CHROMIUM ?? names.map((name) => output("which", [name])).find(Boolean);
  if (!executablePath) throw new Error("install Chromium, or set CHROMIUM to its path");
  installPackages("tests/full/browser");
  const { chromium } = await import("playwright-core");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic", ...flags] });
}
