// Walks the fields of protobuf messages in a file, and steps over their contents.
import { OnnxletError } from "../core/error.js";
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
export const FIXED_SIZES: Record<number, number> = { [WireType.Fixed64]: 8, [WireType.Fixed32]: 4 };
/** The fields of ModelProto have numbers up to about this, and the first is ir_version. */
const LAST_MODEL_FIELD = 31;
const IR_VERSION_TAG = 8;

export function varint(value: number): number[] {
  return value < 128 ? [value] : [128 + (value % 128), ...varint(Math.floor(value / 128))];
}

export class FieldReader {
  readonly #file: OpenFile;
  readonly #watch: Watch;
  #window: Uint8Array = new Uint8Array(0);
  #windowStart = 0;
  #position = 0;
  #startsLikeModel = false;

  constructor(file: OpenFile, watch: Watch) {
    this.#file = file;
    this.#watch = watch;
  }

  /** Whether `fieldAt` can tell the field at `start`. Waiting for each would take most of the time. */
  holds(start: number): boolean {
    const headEnd = Math.min(start + 2 * MAX_VARINT_BYTES, this.#file.size);
    return start >= this.#windowStart && headEnd <= this.#windowStart + this.#window.length;
  }

  async moveTo(start: number): Promise<void> {
    await this.#watch.pace();
    this.#window = await readBytes(this.#file, start, WINDOW_BYTES);
    this.#windowStart = start;
  }

  /** The field at `start`, in a message that reaches to `limit`. */
  fieldAt(start: number, limit: number): Field {
    const { size } = this.#file;
    this.#position = start;
    const tag = this.#varint();
    if (start === 0) this.#startsLikeModel = tag === IR_VERSION_TAG;
    const number = Math.floor(tag / 8);
    const type = tag % 8;
    const hasVarint = type === WireType.Varint || type === WireType.Bytes;
    const value = hasVarint ? this.#varint() : FIXED_SIZES[type];
    if (number === 0 || value === undefined) throw this.#malformed(start);
    const end = this.#position + (type === WireType.Varint ? 0 : value);
    if (end <= limit) return { start, end, number, type, value };
    const isModelField = number <= LAST_MODEL_FIELD && (number > 1 || tag === IR_VERSION_TAG);
    if (limit < size || !this.#startsLikeModel || !isModelField) throw this.#malformed(start);
    throw new OnnxletError(
      "INVALID_MODEL",
      `${this.#file.name} is truncated: it has ${size} bytes of at least ${end}. Download it again`,
    );
  }

  /** Past the end of the file it reads zeros, so the caller finds the field too long. */
  #varint(): number {
    let value = 0;
    for (let i = 0, scale = 1; i < MAX_VARINT_BYTES; i++, scale *= 128) {
      const byte = this.#window[this.#position++ - this.#windowStart] ?? 0;
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
    throw this.#malformed(this.#position);
  }

  #malformed(position: number): OnnxletError {
    const verdict = this.#startsLikeModel
      ? `damaged at byte ${position}. Download it again, and copy it as binary data`
      : "not an ONNX model. Check that it is the .onnx file";
    return new OnnxletError("INVALID_MODEL", `${this.#file.name} is ${verdict}`);
  }
}
