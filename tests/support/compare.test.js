// Every other test relies on the comparison to fail when it should.
import assert from "node:assert/strict";
import { test } from "node:test";
import { ARITHMETIC, DATA_MOVES, EXACT, mismatch } from "./compare.js";
import { dataOf, valuesOf } from "./element-types.js";

const of = (type, values, dims = [values.length]) => ({ type, dims, data: dataOf(type, values) });
const floats = (...values) => of("float32", values);

test("a mismatch names the first element that differs", () => {
  const [actual, expected] = [
    [1, 2, 0, 0],
    [1, 2, 3, 4],
  ].map((values) => of("int8", values, [2, 2]));
  assert.equal(
    mismatch(actual, expected, EXACT),
    "differs at [1,0]: 0, expected 3 (2 of 4 differ in int8[2,2])",
  );
});

for (const [name, actual, expected, tolerance = ARITHMETIC] of [
  ["another type", of("float64", [1]), floats(1)],
  ["another shape", of("float32", [1], []), floats(1)],
  ["data that is too long", of("float32", [1, 2], [1]), floats(1)],
  ["NaN for a number", floats(NaN), floats(1)],
  ["a number for NaN", floats(1), floats(NaN)],
  ["a number for infinity", floats(3e38), floats(Infinity)],
  ["an error of 2e-4", floats(1.0002), floats(1)],
  ["an error of 2e-5 where data moves", floats(1.00002), floats(1), DATA_MOVES],
  ["a wrong small element beside a large one", floats(1.1, 1e9), floats(1, 1e9)],
  ["the other zero, if exact", floats(-0), floats(0), EXACT],
  ["an int64 off by one", of("int64", [2n ** 60n + 1n]), of("int64", [2n ** 60n])],
  ["another string", of("string", ["a"]), of("string", ["A"])],
  ["another imaginary part", of("complex64", [1, 2], [1]), of("complex64", [1, 3], [1])],
  ["a longer sequence", [floats(1), floats(1)], [floats(1)]],
  ["another item in a sequence", [floats(2)], [floats(1)]],
  ["another key in a map", new Map([["a", 1]]), new Map([["b", 1]])],
  ["another value in a map", new Map([[1n, 1]]), new Map([[1n, 2]])],
  ["a value for an empty optional", floats(1), null],
  ["a missing output for an empty optional", undefined, null],
]) {
  test(`${name} is a mismatch`, () => {
    assert.equal(typeof mismatch(actual, expected, tolerance), "string");
    assert.equal(mismatch(expected, expected, tolerance), undefined);
  });
}

for (const [type, codes, values] of [
  ["float16", [0x3c00, 0x0001, 0xfbff, 0x7c00], [1, 2 ** -24, -65504, Infinity]],
  ["bfloat16", [0x3fc0, 0x8000], [1.5, -0]],
  ["float8e4m3fn", [0x7e, 0x7f], [448, NaN]],
  ["float8e4m3fnuz", [0x7f, 0x80], [240, NaN]],
  ["float8e5m2", [0x7b, 0xfc], [57344, -Infinity]],
  ["float8e5m2fnuz", [0x7f, 0x01], [57344, 2 ** -17]],
  ["float8e8m0", [127, 255], [1, NaN]],
  ["float6e2m3", [0x5f, 0x08], [7.5, -0.125]],
  ["float6e3m2", [0x5f, 0x08], [28, -0.0625]],
  ["float4e2m1", [0x97], [6, -0.5]],
  ["int4", [0x78, 0x0f], [-8, 7, -1]],
  ["int2", [0b00011110], [-2, -1, 1]],
]) {
  test(`${type} is read and written as raw_data holds it`, () => {
    const tensor = of(type, values);
    assert.deepEqual([...tensor.data], codes);
    assert.deepEqual(valuesOf(tensor), values);
  });
}
