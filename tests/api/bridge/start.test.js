// Finding and compiling the wasm, and the entry points.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { afterEach, test } from "node:test";
import { runInNewContext } from "node:vm";
import * as onnxlet from "onnxlet";
import { root } from "../../../tools/setup/shell.js";
import { assertTensor, f32, rejectsWith, runOnce } from "../../support/index.js";
import { arithmetic } from "../models.js";
import { folderWith, inFreshProcess, runNode, serverWith } from "../surroundings.js";

const require = createRequire(import.meta.url);
const built = (name) => readFileSync(join(root, "dist", name));
const wasm = built("onnxlet-simd.wasm");
const { env } = onnxlet;
const x = f32([1, 2]);
const check = async () => assertTensor((await runOnce(arithmetic, { x })).twice, f32([2, 4]));

afterEach(() => {
  for (const name of ["url", "module", "numThreads"]) delete env.wasm[name];
});

test("import and require give one library under each of onnxruntime-web's paths", async () => {
  for (const path of ["", "/wasm", "/webgpu", "/all", "/webgl", "/jspi"]) {
    const entry = `onnxlet${path}`;
    const imported = await import(entry);
    for (const form of [imported, imported.default, require(entry), require(entry).default]) {
      for (const [name, value] of Object.entries(onnxlet.default)) assert.equal(form[name], value);
    }
  }
});

test("the inline and static entry points run a model", async () => {
  for (const entry of ["onnxlet/inline", "onnxlet/static"]) {
    for (const { env, InferenceSession } of [await import(entry), require(entry)]) {
      if (entry.endsWith("static")) env.wasm.module = new WebAssembly.Module(wasm);
      const session = await InferenceSession.create(arithmetic);
      assertTensor(session.runSync({ x }).twice, f32([2, 4]));
    }
  }
});

test("the static entry point needs nothing but the language, as in a worklet", async () => {
  const module = {};
  runInNewContext(`(module) => { ${built("static.cjs")} }`)(module);
  const { env, InferenceSession } = module.exports;
  await assert.rejects(InferenceSession.create(arithmetic), /needs env.wasm.module/);
  env.wasm.module = new WebAssembly.Module(wasm);
  const session = await InferenceSession.create(arithmetic);
  assert.deepEqual([...(await session.profile({ x })).outputs.twice.data], [2, 4]);
});

test("onnxruntime's own wasm settings do no harm", async () => {
  Object.assign(env.wasm, { wasmPaths: "/ort/", wasmBinary: new Uint8Array(8), proxy: true });
  assert.equal(env.versions.web, undefined);
  await check();
});

test("a wasm file that cannot be had says what to change, and can be tried again", async (t) => {
  const routes = {};
  env.wasm.url = `${await serverWith(t, routes)}/a.wasm`;
  env.wasm.numThreads = 1;
  const page = "<!doctype html><title>App</title>";
  for (const [route, message] of [
    [undefined, /a\.wasm.*HTTP 404.*env\.wasm\.url/],
    [(response) => response.setHeader("Content-Type", "text/html").end(page), /page of HTML/],
    [page, /page of HTML/],
    [wasm.subarray(0, 5000), /cannot start .*a\.wasm/],
  ]) {
    routes["/a.wasm"] = route;
    await rejectsWith(check(), "LOAD_FAILED", message);
  }
  routes["/a.wasm"] = (response) =>
    response.setHeader("Content-Type", "application/wasm").end(wasm);
  await check();
});

test("env.wasm.url takes a folder, and env.wasm.module only a module of ours", async () => {
  env.wasm.url = `${join(root, "dist")}/`;
  await check();
  env.wasm.module = wasm;
  await rejectsWith(check(), "INVALID_INPUT", /WebAssembly.compile/);
  env.wasm.module = new WebAssembly.Module(Buffer.from("\0asm\x01\0\0\0"));
  await rejectsWith(check(), "LOAD_FAILED", /cannot start/);
  env.wasm.module = new WebAssembly.Module(built("onnxlet-simd-threads.wasm"));
  await check();
});

test("threads that the wasm file lacks are warned of once", async (t) => {
  const path = join(folderWith(t, { m: arithmetic }), "m");
  const { warnings } = await inFreshProcess(async ({ env, InferenceSession }, path) => {
    Object.assign(env.wasm, { numThreads: 2, url: "dist/onnxlet-simd.wasm" });
    for (const _ of [1, 2]) await InferenceSession.create(path);
  }, path);
  assert.equal(warnings.length, 1);
  assert.match(warnings[0], /one thread.*-threads\.wasm/);
});

test("an engine without SIMD is named", async () => {
  const { result } = await inFreshProcess(({ InferenceSession }) => {
    WebAssembly.validate = () => false;
    const loading = InferenceSession.create(Uint8Array.of(8, 10));
    return loading.catch(({ code, message }) => `${code}: ${message}`);
  });
  assert.match(result, /^UNSUPPORTED: this engine has no WebAssembly SIMD; use/);
});

test("an uncaught error prints a few lines, under its class's name", async () => {
  const script = 'new (require("onnxlet").Tensor)("float", [])';
  await assert.rejects(runNode(["-e", script]), ({ stderr }) => {
    assert.match(stderr, /^OnnxletError: "float" is no element type/m);
    return stderr.length < 2000;
  });
});
