// Every ONNX element type as JavaScript holds it. Written apart from the library, to check it.

/** Decodes a sign, exponent and mantissa. `special` gives the codes that are no finite number. */
function smallFloat(exponentBits, mantissaBits, bias, special = () => undefined) {
  const signBit = 2 ** (exponentBits + mantissaBits);
  const steps = 2 ** mantissaBits;
  return (code) => {
    const exponent = (code % signBit) >> mantissaBits;
    const mantissa = code % steps;
    const significand = mantissa / steps + (exponent ? 1 : 0);
    const magnitude = special(code) ?? significand * 2 ** (Math.max(exponent, 1) - bias);
    return code >= signBit ? -magnitude : magnitude;
  };
}

function ieee(exponentBits, mantissaBits) {
  const infinity = (2 ** exponentBits - 1) << mantissaBits;
  return smallFloat(exponentBits, mantissaBits, 2 ** (exponentBits - 1) - 1, (code) => {
    const magnitude = code % 2 ** (exponentBits + mantissaBits);
    if (magnitude < infinity) return undefined;
    return magnitude === infinity ? Infinity : NaN;
  });
}

function nanAt(...codes) {
  return (code) => (codes.includes(code) ? NaN : undefined);
}

const native = (id, array, kind) => ({ id, array, kind });
const half = (id, decode) => ({ id, array: Uint16Array, kind: "float", bits: 16, decode });
const packed = (id, kind, bits, decode) => ({ id, array: Uint8Array, kind, bits, decode });
const unsigned = (code) => code;
const signed = (bits) => (code) => (code << (32 - bits)) >> (32 - bits);

/** By name: `id` in TensorProto, the `array` that holds it and, if it holds codes, their meaning. */
export const elementTypes = {
  float32: native(1, Float32Array, "float"),
  uint8: native(2, Uint8Array, "integer"),
  int8: native(3, Int8Array, "integer"),
  uint16: native(4, Uint16Array, "integer"),
  int16: native(5, Int16Array, "integer"),
  int32: native(6, Int32Array, "integer"),
  int64: native(7, BigInt64Array, "integer"),
  string: native(8, Array, "string"),
  bool: native(9, Uint8Array, "integer"),
  float16: half(10, ieee(5, 10)),
  float64: native(11, Float64Array, "float"),
  uint32: native(12, Uint32Array, "integer"),
  uint64: native(13, BigUint64Array, "integer"),
  complex64: native(14, Float32Array, "complex"),
  complex128: native(15, Float64Array, "complex"),
  bfloat16: half(16, ieee(8, 7)),
  float8e4m3fn: packed(17, "float", 8, smallFloat(4, 3, 7, nanAt(0x7f, 0xff))),
  float8e4m3fnuz: packed(18, "float", 8, smallFloat(4, 3, 8, nanAt(0x80))),
  float8e5m2: packed(19, "float", 8, ieee(5, 2)),
  float8e5m2fnuz: packed(20, "float", 8, smallFloat(5, 2, 16, nanAt(0x80))),
  uint4: packed(21, "integer", 4, unsigned),
  int4: packed(22, "integer", 4, signed(4)),
  float4e2m1: packed(23, "float", 4, smallFloat(2, 1, 1)),
  float8e8m0: packed(24, "float", 8, (code) => (code === 0xff ? NaN : 2 ** (code - 127))),
  uint2: packed(25, "integer", 2, unsigned),
  int2: packed(26, "integer", 2, signed(2)),
  float6e2m3: packed(27, "float", 6, smallFloat(2, 3, 1)),
  float6e3m2: packed(28, "float", 6, smallFloat(3, 2, 3)),
};

export function sizeOf(dims) {
  return dims.reduce((size, dim) => size * dim, 1);
}

/** The length of the array that holds `size` elements. */
export function dataLength(type, size) {
  const { kind, bits = 8 } = elementTypes[type];
  if (kind === "complex") return 2 * size;
  return bits < 8 ? Math.ceil((size * bits) / 8) : size;
}

/** A tensor's elements as a flat array of numbers, bigints or strings; complex ones interleaved. */
export function valuesOf({ type, data, dims }) {
  const { bits, decode } = elementTypes[type];
  if (!decode || data.constructor.name === "Float16Array") return Array.from(data);
  if (bits >= 8) return Array.from(data, (code) => decode(code));
  return Array.from({ length: sizeOf(dims) }, (_, index) => {
    const byte = (index * bits) >> 3;
    const pair = data[byte] | ((data[byte + 1] ?? 0) << 8);
    return decode((pair >> ((index * bits) % 8)) % 2 ** bits);
  });
}

const meanings = {};

function nearestCode(type, value) {
  const { bits, decode } = elementTypes[type];
  meanings[type] ??= Array.from({ length: 2 ** bits }, (_, code) => decode(code));
  let nearest = 0;
  for (const [code, meaning] of meanings[type].entries()) {
    if (Object.is(meaning, value)) return code;
    if (Math.abs(meaning - value) < Math.abs(meanings[type][nearest] - value)) nearest = code;
  }
  return nearest;
}

/** The inverse of `valuesOf`. A type that holds codes takes the nearest value that it has. */
export function dataOf(type, values) {
  const { array, bits, decode } = elementTypes[type];
  if (type.endsWith("int64")) return array.from(values, BigInt);
  if (!decode) return array.from(values);
  // The search is slow, and tests repeat few values. A Map would not tell -0 from 0.
  const known = new Map();
  const codes = Array.from(values, (value) => {
    if (!value || !known.has(value)) known.set(value, nearestCode(type, value));
    return known.get(value);
  });
  if (bits >= 8) return array.from(codes);
  const data = new Uint8Array(dataLength(type, codes.length));
  for (const [index, code] of codes.entries()) {
    const byte = (index * bits) >> 3;
    const pair = code << ((index * bits) % 8);
    data[byte] |= pair;
    if (pair > 0xff) data[byte + 1] |= pair >> 8;
  }
  return data;
}
