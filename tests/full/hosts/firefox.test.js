import assert from "node:assert/strict";
import { test } from "node:test";
import { firefoxLines } from "../browser/firefox.js";
import { testBrowser } from "./browsers.js";

async function visit(address, argument) {
  for await (const line of firefoxLines(
    `${address}#${encodeURIComponent(JSON.stringify(argument))}`,
  )) {
    assert.doesNotMatch(line, /^console\.warn: "onnxlet/);
    if (!line.startsWith("outcome ")) continue;
    const { result, error } = JSON.parse(line.slice("outcome ".length));
    assert.ifError(error);
    return result;
  }
  assert.fail("Firefox ended before the page gave a result");
}

test("Firefox", (t) => testBrowser(t, visit));
