// Graphs and tensors as files hold them, sound and faulty.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertTensor,
  elementTypes,
  f32,
  i64,
  model,
  node,
  rejectsWith,
  runModel,
  tensor,
  tensorProto,
} from "../support/index.js";

const x = f32([-1, 2]);
const run = (nodes, parts = {}) =>
  runModel(model({ inputs: { x }, outputs: ["y"], nodes, ...parts }), { x });

/** The value of an initializer with these fields. */
async function stored(type, dims, fields) {
  const w = { dims, dataType: elementTypes[type].id, ...fields };
  const nodes = [node("Identity", "w", "y")];
  return (await runModel(model({ initializers: { w }, nodes, outputs: ["y"] }))).y;
}

for (const [type, field, entries, values = entries] of [
  ["float32", "floatData", [1.5, -2, 0]],
  ["float64", "doubleData", [0.1, -2, 1e300]],
  ["int8", "int32Data", [-128, 127, 0]],
  ["uint16", "int32Data", [65535, 1, 0]],
  ["int32", "int32Data", [-(2 ** 31), 7, 0]],
  ["bool", "int32Data", [1, 0, 5], [1, 0, 1]],
  ["float16", "int32Data", [0x3c00, 0xc000, 0], [1, -2, 0]],
  ["uint4", "int32Data", [0x21, 0x0f], [1, 2, 15]],
  ["uint32", "uint64Data", [2 ** 32 - 1, 1, 0]],
  ["int64", "int64Data", ["-9007199254740993", 1, 0], [-9007199254740993n, 1n, 0n]],
  ["uint64", "uint64Data", ["18446744073709551615", 1, 0], [2n ** 64n - 1n, 1n, 0n]],
]) {
  test(`${type} is read from ${field}`, async () => {
    assertTensor(await stored(type, [3], { [field]: entries }), tensor(type, values));
  });
}

test("a large tensor is read from typed data as from raw data", async () => {
  const values = Array.from({ length: 50_000 }, (_, index) => index - 7);
  assertTensor(await stored("float32", [50_000], { floatData: values }), f32(values));
  assertTensor(await stored("int64", [50_000], { int64Data: values }), i64(values));
});

for (const [fault, dims, fields, code, message] of [
  ["too little raw data", [3], { rawData: new Uint8Array(8) }, "INVALID_MODEL", /"w".* 8 .* 12/],
  ["too much raw data", [3], { rawData: new Uint8Array(1 << 20) }, "INVALID_MODEL", /"w".* 12/],
  ["no data", [1 << 28], {}, "INVALID_MODEL", /"w".* 0 bytes/],
  ["a negative dimension", [-1], {}, "INVALID_MODEL", /"w".*(-1|negative)/],
  ["dimensions that overflow", [2 ** 32, 2 ** 32], {}, "LIMIT", /"w".*elements/],
  ["an unknown element type", [1], { dataType: 99 }, "UNSUPPORTED", /"w".*99/],
]) {
  test(`a tensor with ${fault} is refused by name`, () =>
    rejectsWith(stored("float32", dims, fields), code, message));
}

function sparse(indices) {
  const values = tensorProto("w", f32([5, 6]));
  const sparseInitializer = [{ values, indices: tensorProto("", indices), dims: [2, 2] }];
  return run([node("Add", "x, w", "y")], { sparseInitializer });
}

test("a sparse initializer has positions or coordinates", async () => {
  const expected = f32([-1, 7, 5, 2], [2, 2]);
  assertTensor((await sparse(i64([1, 2]))).y, expected);
  assertTensor((await sparse(i64([0, 1, 1, 0], [2, 2]))).y, expected);
  await rejectsWith(sparse(i64([1, 4])), "INVALID_MODEL", /"w" has index 4/);
});

test("a Constant node has its value in any of its attributes", async () => {
  for (const [name, value, expected] of [
    ["value", f32([[1, 2]]), f32([[1, 2]])],
    ["value_int", 3, i64(3)],
    ["value_ints", [3, 4], i64([3, 4])],
    ["value_float", 0.5, f32(0.5)],
    ["value_floats", [0.5, 2], f32([0.5, 2])],
    ["value_string", "a", tensor("string", "a")],
    ["value_strings", ["a", ""], tensor("string", ["a", ""])],
  ]) {
    assertTensor((await run([node("Constant", [], "y", { [name]: value })])).y, expected);
  }
});

test("what onnxruntime tolerates is accepted", async () => {
  const nodes = [node("Add", "x, w", "y", {}, { domain: "ai.onnx" })];
  const { y } = await run(nodes, {
    irVersion: 99,
    opset: { "": 17, "com.example": 3 },
    inputs: { x, w: "float32[2]" },
    initializers: { w: f32([10, 20]), unused: f32(1) },
  });
  assertTensor(y, f32([9, 22]));
});

test("wrong declared shapes and types of values and outputs do not count", async () => {
  const nodes = [node("Neg", "x", "t"), node("Shape", "t", "y")];
  const shape = { dim: [{ dimValue: 7 }, { dimValue: 7 }] };
  const valueInfo = [{ name: "t", type: { tensorType: { elemType: 1, shape } } }];
  assertTensor((await run(nodes, { valueInfo, outputs: { y: "int64[5]" } })).y, i64([2]));
});

test("names may be in any script, or those of an object's own members", async () => {
  const names = ["入力 🎉", "__proto__", "constructor"];
  const bytes = model({
    inputs: { [names[0]]: x },
    nodes: [node("Neg", [names[0]], [names[1]]), node("Abs", [names[1]], [names[2]])],
    outputs: names.slice(1),
  });
  const outputs = await runModel(bytes, { [names[0]]: x });
  assert.deepEqual(Object.keys(outputs), names.slice(1));
  assertTensor(Object.values(outputs)[0], f32([1, -2]));
});

test("an output may be an input, an initializer, or another output's source", async () => {
  const nodes = [node("Neg", "x", "t"), node("Relu", "t", "y")];
  const outputs = await run(nodes, { initializers: { w: f32(3) }, outputs: ["x", "w", "t", "y"] });
  assertTensor(Object.values(outputs), [x, f32(3), f32([1, -2]), f32([1, 0])]);
});

for (const [fault, nodes, message] of [
  ["a cycle", [node("Add", "x, b", "y"), node("Neg", "y", "b")], /cycle/],
  ["a name given twice", [node("Neg", "x", "y"), node("Abs", "x", "y")], /"y" is defined twice/],
  ["an input that nothing gives", [node("Neg", "z", "y")], /"z" is read/],
  ["an output that nothing gives", [node("Neg", "x", "z")], /"y"/],
  ["too many inputs", [node("Neg", "x, x", "y")], /Neg.*2 inputs/],
  ["too few inputs", [node("Add", "x", "y")], /Add.*input 1 is missing/],
  ["too many outputs", [node("Neg", "x", "y, z")], /Neg.*2 outputs/],
  ["an attribute that the operator lacks", [node("Neg", "x", "y", { axis: 1 })], /Neg.*"axis"/],
  ["an attribute of the wrong type", [node("Softmax", "x", "y", { axis: "0" })], /"axis"/],
  ["an attribute of the optimizer's", [node("Neg", "x", "y", { $scale: 2 })], /"\$scale"/],
]) {
  test(`a graph with ${fault} is refused`, () => rejectsWith(run(nodes), "INVALID_MODEL", message));
}

test("an input without a name is refused", () =>
  rejectsWith(run([node("Neg", "x", "y")], { inputs: { x, "": x } }), "INVALID_MODEL", /no name/));

test("an empty tensor with much data is refused", () =>
  rejectsWith(
    stored("float32", [0], { rawData: new Uint8Array(5000) }),
    "INVALID_MODEL",
    /5000 bytes/,
  ));

test("all unsupported operators are named in one error", async () => {
  const nodes = [
    node("com.example.Blur", "x", "a"),
    node("Sharpen", "a", "b"),
    node("onnxlet.Chain", "b", "y"),
  ];
  for (const name of [/com\.example\.Blur/, /Sharpen/, /onnxlet\.Chain/]) {
    await rejectsWith(run(nodes), "UNSUPPORTED", name);
  }
});

test("a newer opset runs, unless a node has something new", async () => {
  assertTensor((await run([node("Relu", "x", "y")], { opset: 60 })).y, f32([0, 2]));
  const changed = run([node("Relu", "x", "y", { leak: 1 })], { opset: 60 });
  await rejectsWith(changed, "UNSUPPORTED", /"leak".*60/);
  await rejectsWith(run([node("Selu2", "x", "y")], { opset: 60 }), "UNSUPPORTED", /Selu2.*60/s);
});
