// Compares values as onnx's backend runner does: type, shape, then each element.
import { dataLength, elementTypes, sizeOf, valuesOf } from "./element-types.js";

// A float may be off by `atol + rtol * |expected|`, an integer by `steps`.

/** Tells the two zeros apart, too. */
export const EXACT = { rtol: 0, atol: 0 };
export const DATA_MOVES = { rtol: 1e-5, atol: 1e-7 };
/**
 * `arithmetic` allows for what no order of summation avoids: an element smaller than its tensor's
 * median may be off by as much as the median may, and float16 by two units in the last place.
 */
export const ARITHMETIC = { rtol: 1e-4, atol: 1e-6, arithmetic: true };

function medianMagnitude(values) {
  const finite = values.filter((value) => value !== 0 && Number.isFinite(value));
  return Float64Array.from(finite, Math.abs).sort()[(finite.length - 1) >> 1] ?? 0;
}

function closeness(type, expected, { rtol, atol, arithmetic = false, steps = 0 }) {
  const { kind } = elementTypes[type];
  if (kind === "string") return Object.is;
  if (kind === "integer") return (a, b) => a - b <= steps && b - a <= steps;
  if (rtol === 0 && atol === 0) return Object.is;
  // onnx's runner grants bfloat16 two units in the last place, whatever the case says.
  const twoUnits = { bfloat16: 2 ** -6, float16: arithmetic ? 2 ** -9 : 0 }[type] ?? 0;
  const relative = Math.max(rtol, twoUnits);
  const floor = arithmetic ? medianMagnitude(expected) : 0;
  return (a, b) =>
    Number.isFinite(b)
      ? Math.abs(a - b) <= atol + relative * Math.max(Math.abs(b), floor)
      : Object.is(a, b);
}

function show(element) {
  if (typeof element === "string") return JSON.stringify(element);
  return Object.is(element, -0) ? "-0" : String(element);
}

function describe(value) {
  if (Array.isArray(value)) return `a sequence of ${value.length}`;
  if (value instanceof Map) return `a map of ${value.size}`;
  if (value?.dims) return `${value.type}[${value.dims}]`;
  return value === null || value === undefined ? String(value) : `a ${typeof value}`;
}

function coordinates(index, dims) {
  return dims.map((dim, axis) => Math.floor(index / sizeOf(dims.slice(axis + 1))) % dim);
}

function tensorMismatch(actual, expected, tolerance) {
  const { type, dims } = expected;
  const { array, kind } = elementTypes[type];
  const holder = actual.data.constructor.name;
  if (holder !== array.name && !(type === "float16" && holder === "Float16Array")) {
    return `has its data in a ${holder}, expected a ${array.name}`;
  }
  const length = dataLength(type, sizeOf(dims));
  if (actual.data.length !== length) {
    return `has data of length ${actual.data.length}, expected ${length}`;
  }
  const got = valuesOf(actual);
  const wanted = valuesOf(expected);
  const isClose = closeness(type, wanted, tolerance);
  const isWrong = (value, index) => !isClose(got[index], value);
  const first = wanted.findIndex(isWrong);
  if (first < 0) return undefined;
  const place = coordinates(first, kind === "complex" ? [...dims, 2] : dims);
  const extent = `${wanted.filter(isWrong).length} of ${wanted.length} differ in ${describe(expected)}`;
  return `differs at [${place}]: ${show(got[first])}, expected ${show(wanted[first])} (${extent})`;
}

function scalar(element) {
  const type = { number: "float64", bigint: "int64", string: "string" }[typeof element];
  return { type, dims: [], data: elementTypes[type].array.of(element) };
}

/** The first way in which a tensor, sequence, map or optional differs, or undefined. */
export function mismatch(actual, expected, tolerance) {
  if (describe(actual) !== describe(expected)) {
    return `is ${describe(actual)}, expected ${describe(expected)}`;
  }
  if (expected === null) return undefined;
  if (typeof expected !== "object") {
    return tensorMismatch(scalar(actual), scalar(expected), tolerance);
  }
  if (expected.dims) return tensorMismatch(actual, expected, tolerance);
  const items = new Map(actual.entries());
  for (const [key, item] of expected.entries()) {
    const found = mismatch(items.get(key), item, tolerance);
    if (found) return `item ${show(key)} ${found}`;
  }
  return undefined;
}
