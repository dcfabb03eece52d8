// What a user does in the view "Your model".
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { outcome } from "./site.js";

export const cells = (page, table) => page.locator(`.${table} tbody :is(th, td)`).allTextContents();

export async function choose(page, chosen) {
  await page.locator(".model-files").setInputFiles(chosen);
  return outcome(page, ".opening");
}

export async function run(page, name = "Run") {
  await page.getByRole("button", { name, exact: true }).click();
  return outcome(page, ".running");
}

export function useFile(page, chosen, input = 0) {
  return page.locator(".inputs [type=file]").nth(input).setInputFiles(chosen);
}

export function scratchFolder(t) {
  const folder = mkdtempSync(join(tmpdir(), "onnxlet-"));
  t.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** Copies the snippet, runs it in Node beside the model, and gives what it prints. */
export async function runSnippet(t, page, name, bytes) {
  await page.getByRole("button", { name: "Copy", exact: true }).click();
  await page.getByText("Copied").waitFor();
  const snippet = await page.evaluate(() => navigator.clipboard.readText());
  const cwd = scratchFolder(t);
  writeFileSync(join(cwd, name), bytes);
  const input = snippet.replace('"onnxlet"', JSON.stringify(import.meta.resolve("onnxlet")));
  const ran = spawnSync(process.execPath, ["--input-type=module"], {
    cwd,
    input,
    encoding: "utf8",
  });
  assert.equal(ran.status, 0, ran.stderr);
  return ran.stdout;
}
