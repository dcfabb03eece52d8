// ONNX's element types, and the arrays that hold them.

export interface DataTypeMap {
  float32: Float32Array;
  uint8: Uint8Array;
  int8: Int8Array;
  uint16: Uint16Array;
  int16: Int16Array;
  int32: Int32Array;
  int64: BigInt64Array;
  string: string[];
  bool: Uint8Array;
  /** A Float16Array where the engine or a polyfill has it, and else bits. */
  float16: Uint16Array;
  float64: Float64Array;
  uint32: Uint32Array;
  uint64: BigUint64Array;
  /** Real and imaginary parts in turn. */
  complex64: Float32Array;
  complex128: Float64Array;
  bfloat16: Uint16Array;
  float8e4m3fn: Uint8Array;
  float8e4m3fnuz: Uint8Array;
  float8e5m2: Uint8Array;
  float8e5m2fnuz: Uint8Array;
  uint4: Uint8Array;
  int4: Uint8Array | Int8Array;
  float4e2m1: Uint8Array;
  float8e8m0: Uint8Array;
  uint2: Uint8Array;
  int2: Uint8Array | Int8Array;
  float6e2m3: Uint8Array;
  float6e3m2: Uint8Array;
}

export type TypeName = keyof DataTypeMap;
export type Data = DataTypeMap[TypeName];
export type NumericData = Exclude<Data, string[]>;

interface ArrayClass {
  new (source: number | ArrayBufferLike): NumericData;
  new (buffer: ArrayBufferLike, byteOffset: number, length: number): NumericData;
  from(values: readonly unknown[], convert?: (value: never) => number | bigint): NumericData;
  readonly name: string;
  readonly BYTES_PER_ELEMENT: number;
}

export interface ElementType {
  name: TypeName;
  /** Its number in onnx.proto. */
  code: number;
  bits: number;
  array: ArrayClass;
  /** The names of the array classes that are taken as its data. */
  accepted: string[];
}

// In the order of their codes: the array, the bits of an element, and other accepted arrays.
const ROWS: Record<TypeName, [array: unknown, bits: number, ...others: string[]]> = {
  float32: [Float32Array, 32],
  uint8: [Uint8Array, 8, "Uint8ClampedArray"],
  int8: [Int8Array, 8],
  uint16: [Uint16Array, 16],
  int16: [Int16Array, 16],
  int32: [Int32Array, 32],
  int64: [BigInt64Array, 64],
  string: [Array, 0],
  bool: [Uint8Array, 8],
  float16: [Uint16Array, 16, "Float16Array"],
  float64: [Float64Array, 64],
  uint32: [Uint32Array, 32],
  uint64: [BigUint64Array, 64],
  complex64: [Float32Array, 64],
  complex128: [Float64Array, 128],
  bfloat16: [Uint16Array, 16],
  float8e4m3fn: [Uint8Array, 8],
  float8e4m3fnuz: [Uint8Array, 8],
  float8e5m2: [Uint8Array, 8],
  float8e5m2fnuz: [Uint8Array, 8],
  uint4: [Uint8Array, 4],
  int4: [Uint8Array, 4, "Int8Array"],
  float4e2m1: [Uint8Array, 4],
  float8e8m0: [Uint8Array, 8],
  uint2: [Uint8Array, 2],
  int2: [Uint8Array, 2, "Int8Array"],
  float6e2m3: [Uint8Array, 6],
  float6e3m2: [Uint8Array, 6],
};

export const ELEMENT_TYPES = Object.entries(ROWS).map(
  ([name, [array, bits, ...others]], index): ElementType => ({
    name: name as TypeName,
    code: index + 1,
    bits,
    array: array as ArrayClass,
    accepted: [(array as ArrayClass).name, ...others],
  }),
);

export const typeByName = new Map<unknown, ElementType>(
  ELEMENT_TYPES.map((type) => [type.name, type]),
);

// It is looked up on each use, since a program sets a polyfill after its imports have run.
Object.defineProperty(typeByName.get("float16"), "array", {
  get: () => (globalThis as { Float16Array?: unknown }).Float16Array ?? Uint16Array,
});

/** Whether its array holds bit patterns, which a list of numbers cannot stand for. */
export function isEncoded({ name, array }: ElementType): boolean {
  return name.includes("float") && /^Uint(8|16)Array$/.test(array.name);
}

export function typeByCode(code: number): ElementType | undefined {
  return ELEMENT_TYPES[code - 1];
}

export function sizeOf(dims: readonly number[]): number {
  let size = 1;
  for (const dim of dims) size = dim && size * dim;
  return size;
}

/** The length of the array that holds `size` elements. */
export function dataLength({ bits, array }: ElementType, size: number): number {
  return bits ? Math.ceil((size * bits) / (8 * array.BYTES_PER_ELEMENT)) : size;
}
