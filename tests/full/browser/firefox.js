// Firefox as a plain process. Under remote control, `new Worker` in a worker now and then never
// returns.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { output } from "../../../tools/setup/shell.js";

const PREFERENCES = `user_pref("browser.dom.window.dump.enabled", true);
user_pref("devtools.console.stdout.content", true);
// The pages are on 127.0.0.1, so these only keep the browser from calling home.
user_pref("network.dns.disabled", true);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
`;

/**
 * Opens a page in the Firefox that FIREFOX names, or in the one on PATH, and yields each line that
 * the page logs or passes to `dump`. Firefox ends when the caller stops reading.
 */
export async function* firefoxLines(address) {
  const names = ["firefox-esr", "firefox"];
  const program = process.env.FIREFOX ?? names.map((name) => output("which", [name])).find(Boolean);
  if (!program) throw new Error("install Firefox (apt: firefox-esr), or set FIREFOX to its path");
  const profile = mkdtempSync(join(tmpdir(), "onnxlet-"));
  writeFileSync(join(profile, "user.js"), PREFERENCES);
  const firefox = spawn(program, ["--headless", "--no-remote", "--profile", profile, address], {
    stdio: ["ignore", "pipe", "ignore"],
    timeout: 600_000,
  });
  const ended = once(firefox, "exit");
  try {
    yield* createInterface(firefox.stdout);
  } finally {
    firefox.kill();
    await ended;
    rmSync(profile, { recursive: true, maxRetries: 5 });
  }
}
