import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { Tensor } from "onnxlet";
import { rejectsWith } from "../support/index.js";

test("every form of the constructor gives the type, data and dims", () => {
  for (const [args, type, data, dims] of [
    [["float32", [1, 2.5], [2, 1]], "float32", Float32Array.of(1, 2.5), [2, 1]],
    [["int64", [1, -2]], "int64", BigInt64Array.of(1n, -2n), [2]],
    [["uint64", [2n ** 63n], []], "uint64", BigUint64Array.of(2n ** 63n), []],
    [["bool", [true, false, 256]], "bool", Uint8Array.of(1, 0, 1), [3]],
    [["uint8", Uint8ClampedArray.of(9)], "uint8", Uint8Array.of(9), [1]],
    [["int4", Uint8Array.of(0x21, 3), [3]], "int4", Uint8Array.of(0x21, 3), [3]],
    [["float32", [], [1, 0, 64]], "float32", new Float32Array(0), [1, 0, 64]],
    [[Float64Array.of(1, 2), [1, 2]], "float64", Float64Array.of(1, 2), [1, 2]],
    [[Uint16Array.of(1)], "uint16", Uint16Array.of(1), [1]],
    [[["a", ""]], "string", ["a", ""], [2]],
    [[{ location: "cpu-pinned", type: "int8", data: [1], dims: [] }], "int8", Int8Array.of(1), []],
    [["int8", [[1], [2], null]], "int8", Int8Array.of(1, 2, 0), [3]],
    [[[true]], "bool", Uint8Array.of(1), [1]],
  ]) {
    const size = dims.reduce((a, b) => a * b, 1);
    const fields = { type, data, dims, size, location: "cpu", cpuData: data, dataLocation: "cpu" };
    assert.deepEqual({ ...new Tensor(...args) }, fields);
  }
});

test("a typed array is used as it is, even from another realm", async () => {
  const data = runInNewContext("new Float32Array(6)");
  const tensor = new Tensor("float32", data, [2, 3]);
  assert.equal(await tensor.getData(), data);
  assert.equal(tensor.reshape([3, 2]).data, data);
  assert.deepEqual([tensor.reshape([6]).dims, tensor.dims], [[6], [2, 3]]);
});

test("wrong arguments are named", async () => {
  for (const [args, message] of [
    [["float", [1]], /"float" is no element type/],
    [[[1, 2]], /cannot be told/],
    [["float32", new Float64Array(1)], /class Float32Array, and is of class Float64Array/],
    [["float32", [[1, 2]]], /flat list/],
    [["bfloat16", [1]], /Uint16Array/],
    [["int64", [1.5]], /cannot hold 1.5/],
    [["float32", [1, 2], [3]], /shape \[3\] needs .* length 3, and it has length 2/],
    [["float32", [1], [-1, -1]], /hold -1/],
    [["float32", [1], [1n]], /a bigint/],
    [["float32", [1], 1], /must be an array/],
  ]) {
    await rejectsWith(() => new Tensor(...args), "INVALID_INPUT", message);
  }
  await rejectsWith(() => Tensor.fromGpuBuffer({}, {}), "INVALID_INPUT", /GPUBuffer/);
  await rejectsWith(() => Tensor.fromTexture({}, {}), "UNSUPPORTED", /WebGL/);
});

test("a disposed tensor has no data", async () => {
  const tensor = new Tensor([true]);
  tensor.dispose();
  tensor.dispose();
  assert.equal(tensor.location, "none");
  await rejectsWith(tensor.getData(), "RELEASED", /disposed/);
});

test("fromImage orders and scales the channels", async () => {
  const image = { width: 2, height: 1, data: Uint8ClampedArray.of(0, 51, 255, 9, 102, 0, 0, 9) };
  const planar = await Tensor.fromImage(image);
  assert.deepEqual(planar.dims, [1, 3, 1, 2]);
  assert.deepEqual(planar.data, Float32Array.of(0, 0.4, 0.2, 0, 1, 0));
  const options = { tensorFormat: "BGR", tensorLayout: "NHWC", norm: { bias: [1, 2, 3], mean: 2 } };
  const last = await Tensor.fromImage(image, options);
  assert.deepEqual(last.dims, [1, 1, 2, 3]);
  assert.deepEqual(last.data, Float32Array.of(129, 26.5, 0.5, 1.5, 1, 51.5));
});
