// Settings and arguments that are wrong: each is named by an error or a warning.
import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect as describe } from "node:util";
import * as onnxlet from "onnxlet";
import { assertTensor, f32, rejectsWith, runOnce } from "../support/index.js";
import { arithmetic } from "./models.js";
import { warningsOf } from "./surroundings.js";

const { env, InferenceSession, inspect, OnnxletError, Tensor } = onnxlet;
const session = await InferenceSession.create(arithmetic);
const x = f32([1, 2]);
const image = { width: 1, height: 1, data: new Uint8ClampedArray(4) };
const check = async (options) =>
  assertTensor((await runOnce(arithmetic, { x }, options)).twice, f32([2, 4]));

/** Calls `action` with these settings in `env.wasm`. */
async function under(settings, action) {
  const usual = env.wasm;
  env.wasm = { ...usual, ...settings };
  try {
    await action();
  } finally {
    env.wasm = usual;
  }
}

test("what can be passed over runs, with one warning that names it", async (t) => {
  const warnings = warningsOf(t);
  const option = (options) => () => check(options);
  const setting = (settings) => () => under(settings, check);
  for (const [action, message] of [
    [option({ executionProviders: ["webgl"] }), /only "webgl".*CPU/],
    [option({ executionProviders: [{ name: "webnn", deviceType: "npu" }] }), /only "webnn".*CPU/],
    [option({ executionProviders: ["cuda", "webgl"] }), /only "cuda", "webgl".*CPU/],
    [option({ freeDimensionOverrides: { n: 2, N: 3 } }), /ignoring "N" in free.* are "n"$/],
    [option({ freeDimensionOverride: { n: 3 } }), /"freeDimensionOverride".*session's options/],
    [option({ int8Activations: "false" }), /int8Activations is "false".*true/],
    [setting({ numThreads: -1 }), /numThreads is -1.*the default/],
    [setting({ numThreads: NaN }), /numThreads is NaN.*the default/],
    [setting({ numThreads: "many" }), /numThreads is "many".*the default/],
    [setting({ numThreads: 1.5 }), /numThreads is 1.5.*taking 1/],
    [setting({ numthreads: 1 }), /"numthreads".*env.wasm/],
    [setting({ simd: "fast" }), /simd, which is "fast"/],
    [setting({ proxy: "no" }), /proxy is "no"/],
    [() => session.run({ x }, { residents: ["twice"] }), /"residents".*run's options/],
    [() => session.run({ x }, { twice: null, half: null }), /fetches.*"half"/],
    [() => onnxlet.registerBackend("mine", {}, 1), /back end "mine"/],
  ]) {
    warnings.length = 0;
    for (const _ of [1, 2]) await action();
    assert.equal(warnings.length, 1, `${message}: ${warnings}`);
    assert.match(warnings[0], message);
  }
});

test("right settings give no warning", async (t) => {
  const warnings = warningsOf(t);
  const options = { executionProviders: ["webgl", "wasm"], freeDimensionOverrides: { n: 2 } };
  for (const numThreads of [undefined, null, 0, 1, "1"]) {
    await under({ numThreads, proxy: false }, () => check({ ...options, other: undefined }));
  }
  for (const other of ["wasm", "webgl"]) await check({ executionProviders: ["webgpu", other] });
  await session.run({ x }, { tag: "a", activeLoraAdapters: [] });
  assert.deepEqual(warnings, []);
});

test("what cannot be passed over is refused by name", async () => {
  const picture = new Tensor(new Float32Array(3), [1, 3, 1, 1]);
  for (const [action, message] of [
    [() => check({ freeDimensionOverrides: new Map([["n", 2]]) }), /freeDimensionOverrides is Map/],
    [() => check({ executionProviders: [null, "wasm"] }), /executionProviders has null/],
    [() => InferenceSession.create(arithmetic.buffer, 0, "9"), /byteLength is "9"/],
    [() => under({ url: 5 }, check), /env.wasm.url is Number/],
    [() => Object.assign(env, { logLevel: "silent" }), /logLevel "silent" is not among/],
    [() => Tensor.fromImage(image, { tensorLayout: "nhwc" }), /tensorLayout "nhwc"/],
    [() => Tensor.fromImage(image, { dataType: "int8" }), /dataType "int8"/],
    [() => Tensor.fromImage(image, { resizedWidth: NaN }), /resizedWidth is NaN/],
    [() => Tensor.fromImage(image, { norm: { mean: "255" } }), /norm.mean is "255"/],
    [() => Tensor.fromImage({ ...image, width: 2 }), /four bytes for each pixel/],
    [() => picture.toImageData({ format: "rgb" }), /format "rgb"/],
  ]) {
    await rejectsWith(action, "INVALID_INPUT", message);
  }
  await rejectsWith(onnxlet.LoraAdapter.create("a"), "UNSUPPORTED", /LoRA/);
  await rejectsWith(session.run({ x }, { activeLoraAdapters: [{}] }), "UNSUPPORTED", /LoRA/);
});

test("no value in any place gives an error that is no OnnxletError", async (t) => {
  warningsOf(t);
  const plain = [undefined, null, true, 0, -1, NaN, 1n, "", "no", Symbol("s"), () => {}];
  const objects = [{}, Object.create(null), new Map(), new Date(0), new Float32Array(2), x];
  const values = [...plain, ...objects].flatMap((value) => [value, Object.freeze([value])]);
  const each = (names, call) =>
    names.split(" ").map((name) => [name, (value) => call({ [name]: value })]);
  const at = (call, ...args) =>
    args.map((_, i) => [`argument ${i} of ${call}`, (value) => call(...args.with(i, value))]);
  const { type, data, dims } = x;
  const picture = new Tensor(new Float32Array(3), [1, 3, 1, 1]);
  const places = [
    ...at((...args) => new Tensor(...args), "int64", [1], [1]),
    ...at((...args) => new Tensor(...args), "float16", new Uint16Array(1), [1]),
    ...at((...args) => new Tensor(...args), "float32", [1], [1]),
    ...at((...args) => new Tensor(...args), data, dims),
    ...at((dims) => x.reshape(dims), dims),
    ...at((...args) => new InferenceSession(...args), arithmetic),
    ...at(InferenceSession.create, arithmetic, {}),
    ...at(InferenceSession.create, arithmetic.buffer, 0, arithmetic.length, {}),
    ...at(inspect, arithmetic, {}),
    ...at((...args) => session.run(...args), { x }, ["twice"], {}),
    ...at((...args) => session.profile(...args), { x }, {}),
    ...at(Tensor.fromImage, image, {}),
    ...at((options) => picture.toImageData(options), {}),
    ...each("executionProviders externalData graphOptimizationLevel signal", check),
    ...each("freeDimensionOverrides int8Activations onProgress", check),
    ...each("n", (freeDimensionOverrides) => check({ freeDimensionOverrides })),
    ...each("path data", (part) => check({ externalData: [{ path: "w", data, ...part }] })),
    ...each("numThreads simd proxy module url", (settings) => under(settings, check)),
    ...each("x other", (feeds) => session.run({ x, ...feeds })),
    ...each("type data dims", (part) => session.run({ x: { type, data, dims, ...part } })),
    ...each("type data dims", (part) => session.run({ x }, { twice: { ...f32([0, 0]), ...part } })),
    ...each("minus", (fetches) => session.run({ x }, { twice: null, ...fetches })),
    ...each("signal resident consume activeLoraAdapters", (part) => session.run({ x }, part)),
    ...each("tensorFormat tensorLayout dataType norm resizedWidth", (part) =>
      Tensor.fromImage(image, part),
    ),
    ...each("bias mean", (norm) => Tensor.fromImage(image, { norm })),
    ...each("width height data", (part) => Tensor.fromImage({ ...image, ...part })),
  ];
  const raw = [];
  for (const [place, call] of places) {
    for (const value of values) {
      try {
        await call(value);
      } catch (error) {
        if (!(error instanceof OnnxletError)) raw.push(`${place} = ${describe(value)}: ${error}`);
      }
    }
  }
  assert.deepEqual(raw, []);
});
