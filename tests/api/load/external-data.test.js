import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import {
  assertTensor,
  external,
  f32,
  model,
  node,
  rejectsWith,
  runOnce,
} from "../../support/index.js";
import { weighted } from "../models.js";
import { folderWith, serverWith } from "../surroundings.js";

const SIZE = 2000;
const { data, feeds, y } = weighted(SIZE);
const modelOf = (location, place) => weighted(SIZE, { location, ...place }).bytes;
const check = async (source, options) => assertTensor((await runOnce(source, feeds, options)).y, y);

test("external data is found beside a path and beside a URL, however it is spelled", async (t) => {
  for (const location of ["w/a #1%.bin", "w\\a #1%.bin", "./w/../w/a #1%.bin"]) {
    const files = { "/m/model.onnx": modelOf(location), "/m/w/a #1%.bin": data };
    await check(join(folderWith(t, files), "m/model.onnx"));
    const url = `${await serverWith(t, files)}/m/model.onnx?download=a/b`;
    await check(url);
    await check(await fetch(url));
  }
});

test("the offset and length pick a part of the file", async (t) => {
  const folder = folderWith(t, {
    "model.onnx": modelOf("w.bin", { offset: 7, length: data.length }),
    "w.bin": Buffer.concat([Buffer.alloc(7, 255), data, Buffer.alloc(9, 255)]),
  });
  await check(join(folder, "model.onnx"));
});

test("externalData gives bytes, a Blob or an address", async (t) => {
  const path = join(folderWith(t, { "w.bin": data }), "w.bin");
  const url = `${await serverWith(t, { "/w.bin": data })}/w.bin`;
  const described = [data, data.buffer, new Blob([data]), path, url].map((given) => ({
    path: "./w.bin",
    data: given,
  }));
  for (const entry of [...described, path, url]) {
    await check(modelOf("w.bin"), { externalData: [entry] });
  }
});

test("the links of the Hugging Face cache are followed", async (t) => {
  const folder = folderWith(t, { "blobs/1": modelOf("model.onnx_data"), "blobs/2": data });
  const snapshot = join(folder, "snapshots/main");
  mkdirSync(snapshot, { recursive: true });
  symlinkSync("../../blobs/1", join(snapshot, "model.onnx"));
  symlinkSync("../../blobs/2", join(snapshot, "model.onnx_data"));
  await check(join(snapshot, "model.onnx"));
});

/** A cache of the hub's, in which each of the model's two files is a chain of links to a file. */
function cachedModel(t, modelChain, dataChain) {
  const files = { [modelChain.at(-1)]: modelOf("model.onnx_data"), [dataChain.at(-1)]: data };
  const cache = folderWith(t, files);
  const path = "models--a--b/snapshots/main/onnx/model.onnx";
  for (const chain of [
    [path, ...modelChain],
    [`${path}_data`, ...dataChain],
  ]) {
    for (const [i, target] of chain.slice(1).entries()) {
      mkdirSync(dirname(join(cache, chain[i])), { recursive: true });
      symlinkSync(relative(dirname(chain[i]), target), join(cache, chain[i]));
    }
  }
  return join(cache, path);
}

const own = (name) => `models--a--b/blobs/${name}`;
const shared = (digits) => `blobs/${digits}/${digits.repeat(32)}`;

test("either file may lie among the blobs that the cache's repositories share", async (t) => {
  for (const modelChain of [[own(1)], [own(1), shared("a1")]]) {
    for (const dataChain of [[own(2)], [own(2), shared("b2")]]) {
      await check(cachedModel(t, modelChain, dataChain));
    }
  }
});

test("a link from the cache to anything but a blob is refused", async (t) => {
  const elsewhere = ["token", "blobs/b2/token", "models--c--d/blobs/2", `other/${shared("b2")}`];
  for (const target of elsewhere) {
    const path = cachedModel(t, [own(1), shared("a1")], [own(2), target]);
    await rejectsWith(check(path), "INVALID_MODEL", /outside the model's folder/);
  }
  const folder = folderWith(t, { "m/model.onnx": modelOf("link"), [shared("b2")]: data });
  symlinkSync(join(folder, shared("b2")), join(folder, "m/link"));
  await rejectsWith(check(join(folder, "m/model.onnx")), "INVALID_MODEL", /outside/);
});

test("a location outside the model's folder is refused, unless the caller gives it", async (t) => {
  const outside = join(folderWith(t, { "w.bin": data }), "w.bin");
  const locations = ["../w.bin", "..\\w.bin", "a/../../w.bin", outside, "C:\\w.bin"];
  for (const location of locations) {
    const files = { "/m/model.onnx": modelOf(location), "/w.bin": data };
    const path = join(folderWith(t, files), "m/model.onnx");
    for (const source of [path, `${await serverWith(t, files)}/m/model.onnx`]) {
      await rejectsWith(check(source), "INVALID_MODEL", /outside the model's folder/);
    }
    await check(path, { externalData: [{ path: location, data }] });
  }
  const folder = folderWith(t, { "model.onnx": modelOf("link") });
  symlinkSync(outside, join(folder, "link"));
  await rejectsWith(check(join(folder, "model.onnx")), "INVALID_MODEL", /outside/);
});

test("missing, short and stand-in data are named", async (t) => {
  const bytes = modelOf("w.bin");
  const beside = (files) => check(join(folderWith(t, { m: bytes, ...files }), "m"));
  await rejectsWith(check(bytes), "LOAD_FAILED", /"w.bin", and has no folder.*externalData/);
  await rejectsWith(beside({}), "LOAD_FAILED", /external data.*no file .*w\.bin/);
  const short = beside({ "w.bin": data.subarray(4) });
  await rejectsWith(short, "INVALID_MODEL", /too short: it has 7996 bytes.*"w" ends at 8000/);
  const pointer = beside({ "w.bin": "version https://git-lfs.github.com/spec/v1\n" });
  await rejectsWith(pointer, "INVALID_MODEL", /Git LFS pointer/);
});

test("an error's body or an archive in place of the data is named, and never read", async () => {
  const given = (bytes, data) => check(bytes, { externalData: [{ path: "w", data }] });
  const tiny = weighted(2, { location: "w" }).bytes;
  for (const [bytes, body, message] of [
    [tiny, '{"error":"Invalid password"}', /"w" is JSON.*Invalid password/],
    [tiny, '<?xml version="1.0"?><Error>Expired</Error>', /is XML.*Expired/],
    [modelOf("w"), "Entry not found", /is text.*Entry not found/],
    [modelOf("w"), "", /is empty/],
    [modelOf("w"), gzipSync(data), /gzip/],
  ]) {
    await rejectsWith(given(bytes, Buffer.from(body)), "INVALID_MODEL", message);
  }
});

test("weights may look like text or like another format", async () => {
  for (const start of ["<unk> <s", '{"a":12}', "\x1f\x8b\x08     ", "GGUF\x03   "]) {
    const data = new Uint8Array(Buffer.from(start, "latin1"));
    const { bytes } = weighted(2, { location: "w" });
    const { y } = await runOnce(bytes, feeds, { externalData: [{ path: "w", data }] });
    assertTensor(y, f32([...new Float32Array(data.buffer)]));
  }
});

test("an address in externalData may spell the name with escapes", async (t) => {
  const name = "权重 #1.bin";
  const address = pathToFileURL(join(folderWith(t, { [name]: data }), name)).href;
  await check(modelOf(name), { externalData: [address] });
});

test("of many files, one is open at a time", { skip: !existsSync("/dev/fd") }, async (t) => {
  const names = Array.from({ length: 50 }, (_, i) => `w${i}`);
  const each = (value) => Object.fromEntries(names.map((name) => [name, value(name)]));
  const m = model({
    inputs: { x: "float32[1]" },
    initializers: each((location) => external(y, { location })),
    nodes: [node("Max", ["x", ...names], "y")],
    outputs: ["y"],
  });
  const counts = [];
  const onProgress = () => counts.push(readdirSync("/dev/fd").length);
  await check(join(folderWith(t, { m, ...each(() => data) }), "m"), { onProgress });
  assert.ok(counts.length > 50 && Math.max(...counts) < counts[0] + 20, String(counts));
});

test("a small file cannot stand for gigabytes of weights", async () => {
  const w = external({ type: "uint8", dims: [2 ** 20] }, { location: "w.bin" });
  const names = Array.from({ length: 400 }, (_, i) => `w${i}`);
  const greedy = model({
    inputs: { x: "uint8[1]" },
    initializers: Object.fromEntries(names.map((name) => [name, w])),
    nodes: [node("Max", ["x", ...names], "y")],
    outputs: ["y"],
  });
  const externalData = [{ path: "w.bin", data: new Uint8Array(2 ** 20) }];
  await rejectsWith(runOnce(greedy, {}, { externalData }), "LIMIT", /times over/);
});
