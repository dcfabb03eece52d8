// What a page downloads, gzipped. This is for the release build, not for that of --quick.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { root } from "../../tools/setup/shell.js";

const WORKERS = ["onnxlet-thread.js", "onnxlet-proxy.js"];
const sizeOf = (name) => gzipSync(readFileSync(join(root, "dist", name)), { level: 9 }).length;

for (const [limit, ...files] of [
  [380_000, "onnxlet-simd-threads.wasm"],
  [380_000, "onnxlet-relaxed-threads.wasm"],
  [40_000, "index.js", ...WORKERS],
  [40_000, "onnxlet.min.js", ...WORKERS],
  [500_000, "onnxlet-webgpu.wasm", "onnxlet-webgpu.js", "index.js", "onnxlet-proxy.js"],
]) {
  test(`${files.join(" + ")} is at most ${limit / 1000} KB`, (t) => {
    const size = files.reduce((sum, name) => sum + sizeOf(name), 0);
    t.diagnostic(`${size} bytes`);
    assert.ok(size <= limit, `it is ${size} bytes`);
  });
}
