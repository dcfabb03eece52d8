import assert from "node:assert/strict";
import { openAsBlob } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { InferenceSession, inspect } from "onnxlet";
import {
  assertTensor,
  external,
  f32,
  filled,
  graph,
  model,
  node,
  rejectsWith,
  runOnce,
  tensor,
} from "../../support/index.js";
import { arithmetic, weighted } from "../models.js";
import { folderWith, serverWith } from "../surroundings.js";

const { bytes, feeds, y } = weighted(20_000);
const create = (...args) => InferenceSession.create(...args);

test("a model loads from every kind of source", async (t) => {
  const name = "a b#c%20 模型.onnx";
  const path = join(folderWith(t, { [name]: bytes }), name);
  const origin = await serverWith(t, {
    "/model.onnx": bytes,
    "/moved": (response) => response.writeHead(302, { Location: "/model.onnx" }).end(),
    "/packed": (response) =>
      response.setHeader("Content-Encoding", "gzip").end(gzipSync(bytes, { level: 1 })),
  });
  const padded = new Uint8Array(new SharedArrayBuffer(bytes.length + 10)).fill(255);
  padded.set(bytes, 3);
  const sources = {
    bytes,
    buffer: bytes.buffer,
    view: new DataView(padded.buffer, 3, bytes.length),
    path,
    "file: URL": pathToFileURL(path),
    "file: URL as text": pathToFileURL(path).href,
    "http: URL": new URL("/model.onnx", origin),
    redirect: `${origin}/moved`,
    "compressed in transit": `${origin}/packed`,
    "blob: URL": URL.createObjectURL(new Blob([bytes])),
    "data: URL": `data:;base64,${Buffer.from(bytes).toString("base64")}`,
    Blob: new Blob([bytes.subarray(0, 99), bytes.subarray(99)]),
    "Blob of a file": await openAsBlob(path),
    Response: new Response(bytes),
  };
  for (const [kind, source] of Object.entries(sources)) {
    await t.test(kind, async () => assertTensor((await runOnce(source, feeds)).y, y));
  }
  await t.test("buffer, offset and length", async () => {
    const session = await create(padded.buffer, 3, bytes.length);
    assertTensor(session.runSync(feeds).y, y);
  });
});

test("large tensors are found in Constant nodes, subgraphs and typed fields", async () => {
  const w = filled("float32", [3000]);
  const typed = { dims: w.dims, dataType: 1, floatData: [...w.data] };
  const whole = { dims: w.dims, dataType: 7, int64Data: [...w.data] };
  const branch = graph({
    initializers: { typed, whole },
    nodes: [
      node("Constant", [], "c", { value: w }),
      node("Cast", "whole", "cast", { to: 1 }),
      node("Sum", "c, typed, cast", "sum"),
    ],
    outputs: ["sum"],
  });
  const nested = model({
    inputs: { flag: "bool[]" },
    nodes: [node("If", "flag", "y", { then_branch: branch, else_branch: branch })],
    outputs: ["y"],
  });
  const outputs = await runOnce(nested, { flag: tensor("bool", 1) });
  assertTensor(
    outputs.y,
    filled("float32", [3000], (i) => 3 * i),
  );
});

test("progress counts up to the whole download, and then to all the weights", async (t) => {
  const origin = await serverWith(t, { "/model.onnx": bytes });
  const reports = [];
  await runOnce(`${origin}/model.onnx`, feeds, { onProgress: (each) => reports.push(each) });
  const [download, load] = ["download", "load"].map((name) =>
    reports.filter(({ phase }) => phase === name),
  );
  assert.deepEqual(reports, [...download, ...load]);
  for (const [phase, size] of [
    [download, bytes.length],
    [load, y.data.byteLength],
  ]) {
    assert.ok(phase.every(({ total }) => total === size));
    assert.ok(phase.slice(1).every(({ loaded }, i) => loaded > phase[i].loaded));
    assert.equal(phase.at(-1).loaded, size);
  }
});

test("a signal cancels before the start, in a stalled download and among the weights", async (t) => {
  const reason = new Error("enough");
  await assert.rejects(create(bytes, { signal: AbortSignal.abort(reason) }), reason);
  const origin = await serverWith(t, { "/stalls": (response) => response.write("\x08\x0a") });
  for (const source of [`${origin}/stalls`, await fetch(`${origin}/stalls`), bytes]) {
    const controller = new AbortController();
    const options = { signal: controller.signal, onProgress: () => controller.abort(reason) };
    await assert.rejects(create(source, options), reason);
  }
});

test("a failed download says why, without the address's secrets", async (t) => {
  const origin = await serverWith(t, {
    "/private": (response) => response.writeHead(401).end(),
    "/busy": (response) => response.writeHead(503).end(),
    "/drops": (response) => response.destroy(),
    "/cut": (response) => {
      response.writeHead(200, { "Content-Length": bytes.length });
      response.write(bytes.subarray(0, 1000), () => response.socket.end());
    },
  });
  const secret = `${origin.replace("//", "//me:secret@")}/none?token=secret`;
  // Side by side, since most are tried again.
  await Promise.all([
    rejectsWith(create(`${origin}/none?token=1`), "LOAD_FAILED", /\/none": .*HTTP 404/),
    rejectsWith(create(`${origin}/private`), "LOAD_FAILED", /HTTP 401.*"fetch".*credentials/),
    rejectsWith(create(`${origin}/drops`), "LOAD_FAILED", /cannot fetch.*CORS/),
    rejectsWith(create(`${origin}/cut`), "LOAD_FAILED", /cut off after \d+ of 80\d+ bytes/),
    rejectsWith(create(`${origin}/busy`), "LOAD_FAILED", /HTTP 503; try again later/),
    rejectsWith(create(secret), "LOAD_FAILED", /^(?!.*secret).*credentials/),
  ]);
  const foreign = { [Symbol.toStringTag]: "Response", ok: true, body: Readable.from([bytes]) };
  await rejectsWith(create(foreign), "LOAD_FAILED", /no web stream.*arrayBuffer/);
  const used = new Response(bytes);
  await used.arrayBuffer();
  await rejectsWith(create(used), "LOAD_FAILED", /read already/);
});

test("what is no source, or no file, is named", async (t) => {
  const folder = folderWith(t);
  await rejectsWith(create(join(folder, "a.onnx")), "LOAD_FAILED", /there is no file .*a\.onnx/);
  await rejectsWith(create(folder), "LOAD_FAILED", /it is a folder/);
  await rejectsWith(create(), "INVALID_INPUT", /found Undefined/);
  await rejectsWith(create(Promise.resolve(bytes)), "INVALID_INPUT", /await it/);
  await rejectsWith(create(bytes.buffer, 8, bytes.length), "INVALID_INPUT", /do not lie within/);
  const moved = bytes.slice();
  const onProgress = () => structuredClone(moved.buffer, { transfer: [moved.buffer] });
  await rejectsWith(create(moved, { onProgress }), "LOAD_FAILED", /detached/);
  await rejectsWith(create(moved), "LOAD_FAILED", /detached/);
  await rejectsWith(create(moved.buffer, 0, 0), "LOAD_FAILED", /detached/);
});

test("onnxruntime's options are taken, and wrong ones refused", async () => {
  const options = {
    executionProviders: ["webgpu", { name: "wasm" }],
    graphOptimizationLevel: "extended",
    preferredOutputLocation: "gpu-buffer",
    logSeverityLevel: 3,
  };
  assertTensor((await runOnce(bytes, feeds, options)).y, y);
  const gpuOnly = create(bytes, { executionProviders: ["webgpu", "cuda"] });
  await rejectsWith(gpuOnly, "UNSUPPORTED", /no navigator.gpu.*Add "wasm"/);
  const unknown = create(bytes, { executionProviders: ["dml", "cuda"] });
  await rejectsWith(unknown, "UNSUPPORTED", /"dml", "cuda".*add "wasm"/);
  for (const wrong of [
    { executionProviders: "wasm" },
    { graphOptimizationLevel: "most" },
    { freeDimensionOverrides: { n: -1 } },
    { externalData: [{ path: "w" }] },
    { signal: new AbortController() },
    { onProgress: true },
    { fetch: {} },
    { cache: "no-store" },
  ]) {
    await rejectsWith(create(bytes, wrong), "INVALID_INPUT", new RegExp(Object.keys(wrong)[0]));
  }
});

test("freeDimensionOverrides fixes an input's dimension", async () => {
  const session = await create(arithmetic, { freeDimensionOverrides: { n: 2 } });
  assert.deepEqual(session.inputMetadata[0].shape, [2]);
  await rejectsWith(session.run({ x: f32([1]) }), "INVALID_INPUT", /wants \[2\]/);
});

test("inspect describes a model that cannot run, without its external data", async () => {
  const strange = model({
    opset: 17,
    metadata: { 作者: "名" },
    inputs: { x: "float32[batch,3,?]" },
    nodes: [node("Relu", "x", "a"), node("Relu", "a", "b"), node("my.Odd", "b", "y")],
    outputs: { y: "sequence<float32>" },
  });
  const info = await inspect(strange);
  assert.deepEqual(info.opsets, { "ai.onnx": 17, my: 1 });
  assert.deepEqual(info.metadata, { 作者: "名" });
  assert.deepEqual(info.inputs, [
    { name: "x", isTensor: true, type: "float32", shape: ["batch", 3, ""] },
  ]);
  assert.deepEqual(info.outputs, [{ name: "y", isTensor: false, declared: "sequence<float32>" }]);
  const relu = info.operators.find(({ op }) => op === "Relu");
  assert.deepEqual(relu, { op: "Relu", opset: 17, count: 2, supported: true });
  assert.deepEqual(info.unsupported, ["my.Odd"]);
  await rejectsWith(create(strange), "UNSUPPORTED", /my\.Odd/);
  assert.equal((await inspect(weighted(100, { location: "absent" }).bytes)).weightBytes, 400);
});

test("inspect lists each file of external data once, those of subgraphs too", async () => {
  const at = (location) => external(y, { location });
  const branch = graph({ initializers: { c: at("w\\c.bin") }, outputs: ["c"] });
  const scattered = model({
    inputs: { flag: "bool[]" },
    initializers: { a: at("a.bin"), b: at("a.bin"), own: y },
    nodes: [node("If", "flag", "y", { then_branch: branch, else_branch: branch })],
    outputs: ["y"],
  });
  assert.deepEqual((await inspect(scattered)).externalData, ["a.bin", "w\\c.bin"]);
});
