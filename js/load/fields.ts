// Walks the fields of protobuf messages in a file, and steps over their contents.
import { OnnxletError } from "../error.js";
import type { OpenFile } from "./open.js";
import { readBytes } from "./source.js";
import type { Watch } from "./watch.js";

export enum WireType {
  Varint = 0,
  Fixed64 = 1,
  Bytes = 2,
  Fixed32 = 5,
}

/** Bytes of the file. */
export interface Range {
  start: number;
  end: number;
}

export interface Field extends Range {
  number: number;
  type: WireType;
  /** A varint's value, or else the length of the contents, which end with the field. */
  value: number;
}

const WINDOW_BYTES = 1 << 14;
const MAX_VARINT_BYTES = 10;
const FIXED_SIZES: Record<number, number> = { [WireType.Fixed64]: 8, [WireType.Fixed32]: 4 };
/** The fields of ModelProto have numbers up to about this, and the first is ir_version. */
const LAST_MODEL_FIELD = 31;
const IR_VERSION_TAG = 8;

export function varint(value: number): number[] {
  return value < 128 ? [value] : [128 + (value % 128), ...varint(Math.floor(value / 128))];
}

export class FieldReader {
  readonly #file: OpenFile;
  readonly #watch: Watch;
  #window = new Uint8Array(0);
  #windowStart = 0;
  #position = 0;
  #startsLikeModel = false;

  constructor(file: OpenFile, watch: Watch) {
    this.#file = file;
    this.#watch = watch;
  }

  /** The field at `start`, in a message that reaches to `limit`. */
  async fieldAt(start: number, limit: number): Promise<Field> {
    const { size } = this.#file;
    const headEnd = Math.min(start + 2 * MAX_VARINT_BYTES, size);
    if (start < this.#windowStart || headEnd > this.#windowStart + this.#window.length) {
      await this.#watch.pace();
      this.#window = await readBytes(this.#file, start, WINDOW_BYTES);
      this.#windowStart = start;
    }
    this.#position = start;
    const tag = this.#varint();
    if (start === 0) this.#startsLikeModel = tag === IR_VERSION_TAG;
    const [number, type] = [Math.floor(tag / 8), tag % 8];
    const hasVarint = type === WireType.Varint || type === WireType.Bytes;
    const value = hasVarint ? this.#varint() : FIXED_SIZES[type];
    if (number === 0 || value === undefined) throw this.#malformed(start);
    const end = this.#position + (type === WireType.Varint ? 0 : value);
    if (end <= limit) return { start, end, number, type, value };
    if (limit < size || !this.#startsLikeModel || number > LAST_MODEL_FIELD) {
      throw this.#malformed(start);
    }
    throw new OnnxletError(
      "INVALID_MODEL",
      `${this.#file.name} is truncated: it has ${size} bytes of at least ${end}. Download it again`,
    );
  }

  /** Past the end of the file it reads zeros, so the caller finds the field too long. */
  #varint(): number {
    let value = 0;
    for (let i = 0; i < MAX_VARINT_BYTES; i++) {
      const byte = this.#window[this.#position++ - this.#windowStart] ?? 0;
      value += (byte & 127) * 128 ** i;
      if (byte < 128) return value;
    }
    throw this.#malformed(this.#position);
  }

  #malformed(position: number): OnnxletError {
    return new OnnxletError(
      "INVALID_MODEL",
      `${this.#file.name} is not an ONNX model, or is damaged at byte ${position}. ` +
        "Check that it is the .onnx file, and was copied as binary data",
    );
  }
}
