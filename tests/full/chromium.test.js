import assert from "node:assert/strict";
import { test } from "node:test";
import { chromiumPages } from "../../bench/chromium.js";

test("the stored reference cases pass in Chromium", async (t) => {
  const { call, close } = await chromiumPages();
  t.after(close);
  const { count, failures } = await call("/tests/full/chromium.page.js");
  assert.notEqual(count, 0);
  assert.deepEqual(failures, []);
});
