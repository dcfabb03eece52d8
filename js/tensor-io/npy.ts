// NumPy's .npy files, versions 1 to 3.
import type { Tensor } from "onnxlet";
import { sizeOf } from "../core/element-types.js";
import { isOpaque } from "./convert.js";
import { cast } from "./one-node.js";
import { bytesOf, type PlainTensor, zeros } from "./tensors.js";

const MAGIC = "\x93NUMPY";
const TYPES: Record<string, Tensor.Type> = {
  b1: "bool",
  i1: "int8",
  i2: "int16",
  i4: "int32",
  i8: "int64",
  u1: "uint8",
  u2: "uint16",
  u4: "uint32",
  u8: "uint64",
  f2: "float16",
  f4: "float32",
  f8: "float64",
  c8: "complex64",
  c16: "complex128",
};

const ascii = (bytes: Uint8Array) => String.fromCharCode(...bytes);

function readHeader(bytes: Uint8Array) {
  if (ascii(bytes.subarray(0, 2)) === "PK") {
    throw new Error("it is a zip archive, as numpy.savez writes; save one array with numpy.save");
  }
  if (ascii(bytes.subarray(0, 6)) !== MAGIC || bytes.length < 12) {
    throw new Error("it is no .npy file");
  }
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  const start = bytes[6] === 1 ? 10 : 12;
  const end = start + (bytes[6] === 1 ? view.getUint16(8, true) : view.getUint32(8, true));
  const text = new TextDecoder().decode(bytes.subarray(start, end));
  const [, shape] = text.match(/["']shape["']: *\(([\dL, ]*)\)/) ?? [];
  if (shape === undefined) throw new Error("its header is damaged or cut short");
  const [, order, kind, count] = text.match(/["']descr["']: *["']([<>|=]?)(\w)(\d+)["']/) ?? [];
  const type = /[US]/.test(kind ?? "") ? "string" : TYPES[kind + count];
  if (!type) {
    throw new Error("it holds objects, records or dates; convert the array with astype first");
  }
  return {
    type,
    kind,
    dims: (shape.match(/\d+/g) ?? []).map(Number),
    width: Number(count) * (kind === "U" ? 4 : 1),
    isBigEndian: order === ">",
    isFortran: /["']fortran_order["']: *True/.test(text),
    body: bytes.subarray(end),
  };
}

/** Copies elements of `width` bytes from column-major to row-major order. */
function toRowMajor(body: Uint8Array, dims: number[], width: number): Uint8Array {
  const result = new Uint8Array(body.length);
  const strides = dims.map((_, axis) => sizeOf(dims.slice(axis + 1)) * width);
  for (let from = 0; from < body.length; from += width) {
    let to = 0;
    for (let axis = 0, rest = from / width; axis < dims.length; axis++) {
      to += (rest % dims[axis]) * strides[axis];
      rest = Math.floor(rest / dims[axis]);
    }
    for (let byte = 0; byte < width; byte++) result[to + byte] = body[from + byte];
  }
  return result;
}

/** `cell` has UTF-32 for the kind "U", or else bytes, and is padded with zeros. */
function readText(cell: Uint8Array, kind: string): string {
  const text =
    kind === "U"
      ? Array.from(new Uint32Array(cell.buffer), (point) => String.fromCodePoint(point)).join("")
      : new TextDecoder().decode(cell);
  return text.replace(/\0+$/, "");
}

export function readNpy(bytes: Uint8Array): PlainTensor {
  const { type, kind, dims, width, isBigEndian, isFortran, body } = readHeader(bytes);
  const needed = sizeOf(dims) * width;
  if (body.length !== needed) {
    throw new Error(`it has ${body.length} bytes of data, but ${type} [${dims}] needs ${needed}`);
  }
  const data = isFortran ? toRowMajor(body, dims, width) : new Uint8Array(body);
  const word = { U: 4, S: 1, c: width / 2 }[kind] ?? width;
  for (let at = 0; isBigEndian && at < needed; at += word) data.subarray(at, at + word).reverse();
  const tensor = zeros(type, dims);
  if (type !== "string") {
    bytesOf(tensor).set(data);
    return tensor;
  }
  const cell = (index: number) => data.slice(index * width, (index + 1) * width);
  return {
    ...tensor,
    data: Array.from(tensor.data as string[], (_, i) => readText(cell(i), kind)),
  };
}

function textCells(texts: string[]): [code: string, body: Uint8Array] {
  const points = texts.map((text) => Array.from(text, (letter) => letter.codePointAt(0) ?? 0));
  const longest = points.reduce((most, { length }) => Math.max(most, length), 1);
  const cells = new Uint32Array(texts.length * longest);
  for (const [index, cell] of points.entries()) cells.set(cell, index * longest);
  return [`U${longest}`, new Uint8Array(cells.buffer)];
}

/** Types that NumPy lacks are widened to float32 or int8, which hold them exactly. */
export async function writeNpy(tensor: PlainTensor): Promise<Uint8Array> {
  const { type, dims } = tensor;
  if (type !== "float16" && isOpaque(type)) {
    return writeNpy(await cast(tensor, type.includes("float") ? "float32" : "int8"));
  }
  const [code, body] =
    type === "string"
      ? textCells(tensor.data as string[])
      : [Object.keys(TYPES).find((code) => TYPES[code] === type), bytesOf(tensor)];
  const shape = dims.map((dim) => `${dim},`).join(" ");
  const fields = `{'descr': '<${code}', 'fortran_order': False, 'shape': (${shape})}`;
  // The data starts at a multiple of 64.
  const start = Math.ceil((fields.length + 11) / 64) * 64;
  const length = String.fromCharCode((start - 10) % 256, (start - 10) >> 8);
  const header = `${MAGIC}\x01\x00${length}${fields.padEnd(start - 11)}\n`;
  const file = new Uint8Array(start + body.length);
  file.set(Array.from(header, (letter) => letter.charCodeAt(0)));
  file.set(body, start);
  return file;
}
