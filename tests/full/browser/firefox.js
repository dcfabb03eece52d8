import { installPackages } from "../../../tools/setup/packages.js";
import { output } from "../../../tools/setup/shell.js";

/**
 * Puppeteer's Browser for the Firefox that FIREFOX names, or for the one on PATH. Playwright drives
 * only a Firefox of its own.
 */
export async function launchFirefox() {
  const names = ["firefox-esr", "firefox"];
  const executablePath =
    process.env.FIREFOX ?? names.map((name) => output("which", [name])).find(Boolean);
  if (!executablePath)
    throw new Error("install Firefox (apt: firefox-esr), or set FIREFOX to its path");
  installPackages("tests/full/browser");
  const { launch } = await import("puppeteer-core");
  return launch({
    browser: "firefox",
    executablePath,
    timeout: 120_000,
    protocolTimeout: 600_000,
    // The pages are on 127.0.0.1, so this only keeps the browser from calling home.
    extraPrefsFirefox: { "network.dns.disabled": true },
  });
}
