import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { InferenceSession, inspect } from "onnxlet";
import { model, node, rejectsWith } from "../../support/index.js";
import { arithmetic, weighted } from "../models.js";

const latin1 = (text) => Buffer.from(text, "latin1");
const PAGE = "<!DOCTYPE html><html><body>Not found</body></html>";
const LARGE = weighted(5000).bytes;

const FILES = [
  ["nothing", latin1(""), /is empty/],
  [
    "a Git LFS pointer",
    latin1("version https://git-lfs.github.com/spec/v1\noid sha256:0a\nsize 90\n"),
    /Git LFS pointer.*git lfs pull/,
  ],
  ["a page", latin1(PAGE), /HTML page/],
  ["a page after a BOM and blank lines", Buffer.from(`\ufeff\r\n\n  ${PAGE}`), /HTML page/],
  ["a page in UTF-16", Buffer.from(`\ufeff${PAGE}`, "utf16le"), /HTML page/],
  ["a JSON error", latin1('{"error":"Invalid credentials"}'), /JSON.*Invalid credentials/],
  ["a page after many blank lines", latin1("\r\n".repeat(2000) + PAGE), /HTML page/],
  ["a part of a page", latin1("<h1>Not Found</h1>"), /HTML page/],
  ["a blank line", Buffer.from("\ufeff\r\n"), /is empty/],
  ["an XML error", latin1('<?xml version="1.0"?>\n<Error>Expired</Error>'), /XML.*Expired/],
  ["a long error in Chinese", Buffer.from(`{"a":"${"没有".repeat(9000)}"}`), /JSON.*没有/],
  ["an error in UTF-16", Buffer.from('\ufeff{"a":"gone"}', "utf16le").swap16(), /JSON.*gone/],
  ["ONNX as JSON", latin1('{\n  "ir_version": "8",'), /text forms.*onnx\.save/],
  ["ONNX as text", latin1("<\n   ir_version: 8,"), /text forms/],
  ["a model read as text", Buffer.from(String(Buffer.from(LARGE))), /handled as text/],
  ["a model and a newline", Buffer.concat([LARGE, latin1("\n")]), /damaged at byte \d+/],
  ["zstd", latin1("\x28\xb5\x2f\xfd\x64\x09"), /an archive/],
  ["tar", latin1(`${"model.onnx".padEnd(257, "\0")}ustar  \0`), /an archive/],
  ["a SavedModel", latin1("\x08\x01\x12\xd1\x8d\x01\n"), /SavedModel/],
  ["a plain error", latin1("Entry not found"), /text.*Entry not found/],
  ["gzip", gzipSync(arithmetic), /gzip/],
  ["a zip archive", latin1("PK\x03\x04\0\0\x08\x08archive/data.pkl"), /zip.*PyTorch/],
  ["a pickle", latin1("\x80\x02\x8a\x0al\xfc\x9cF"), /pickle.*PyTorch/],
  ["safetensors", latin1('\x08\0\0\0\0\0\0\0{"a":{}}'), /safetensors/],
  ["GGUF", latin1("GGUF\x03\0\0\0"), /GGUF/],
  [".ort", latin1("\x14\0\0\0ORTM\0\0\0\0"), /truncated \.ort file/],
  ["TFLite", latin1("\x1c\0\0\0TFL3\x14\0 \0"), /TFLite/],
  ["HDF5", latin1("\x89HDF\r\n\x1a\n\0\0"), /Keras/],
  ["half a model", LARGE.subarray(0, 9000), /truncated: it has 9000 bytes/],
  ["noise", Uint8Array.from({ length: 999 }, (_, i) => i * i + 7), /not an ONNX model/],
];

for (const [name, bytes, message] of FILES) {
  test(`${name} in place of a model is named`, async () => {
    await rejectsWith(InferenceSession.create(bytes), "INVALID_MODEL", message);
    await rejectsWith(inspect(bytes), "INVALID_MODEL", message);
  });
}

test("a model that is cut at any byte is called truncated", async () => {
  for (let length = 1; length < arithmetic.length; length++) {
    const loading = InferenceSession.create(arithmetic.subarray(0, length));
    await rejectsWith(loading, "INVALID_MODEL", /truncated/);
  }
});

test("a model of another domain that is cut before its opsets is called truncated", async () => {
  const nodes = [node("ai.onnx.ml.Binarizer", "x", "y")];
  const bytes = Buffer.from(model({ inputs: { x: "float32" }, nodes, outputs: ["y"] }));
  const opsets = bytes.lastIndexOf("ai.onnx.ml") - 4;
  await rejectsWith(inspect(bytes.subarray(0, opsets)), "INVALID_MODEL", /truncated/);
});

test("no server is blamed for a File", () =>
  rejectsWith(inspect(new File(["{}"], "a")), "INVALID_MODEL", /JSON, not an ONNX model.*Choose/));

test("a File is called by its name", () =>
  rejectsWith(inspect(new File([], "a.onnx")), "INVALID_MODEL", /model "a.onnx" is empty/));
