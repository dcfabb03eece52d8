// The tables of a FlatBuffer in a file. The library's ByteBuffer trusts its offsets and wants all the
// bytes at hand. So each place is checked first, and only the pages that are looked at are read,
// which leaves out the weights.
import { ByteBuffer } from "flatbuffers";
import type { ErrorCode } from "../core/error.js";
import type { Range } from "../load/fields.js";
import type { OpenFile } from "../load/open.js";
import type { Watch } from "../load/watch.js";

const PAGE_BYTES = 1 << 14;
const MAX_DEPTH = 256;
/** Tables may share what they point to, but a small file must not stand for a huge model. */
const FREE_STEPS = 1 << 22;
const STEPS_PER_BYTE = 32;
const MAX_STEPS = 2 ** 31;
const STEPS_PER_VISIT = 16;

/** What the library's script lends to this one. */
export interface Context {
  file: OpenFile;
  watch: Watch;
  allocate(length: number): Uint8Array;
  error(code: ErrorCode, message: string): Error;
}

class Pages {
  readonly buffer: ByteBuffer;
  readonly context: Context;
  readonly #isRead = new Set<number>();
  #stepsLeft: number;

  constructor(context: Context) {
    const { size } = context.file;
    this.context = context;
    // The system gives memory only to the pages that are written.
    this.buffer = new ByteBuffer(context.allocate(size));
    this.#stepsLeft = Math.min(FREE_STEPS + STEPS_PER_BYTE * size, MAX_STEPS);
  }

  damaged(position: number): Error {
    const { file, error } = this.context;
    const verdict = `a damaged or truncated .ort file: see byte ${position} of ${file.size}`;
    return error("INVALID_MODEL", `${file.name} is ${verdict}. Download it again`);
  }

  check({ start, end }: Range): void {
    if (!(start >= 0 && start <= end && end <= this.context.file.size)) throw this.damaged(start);
  }

  async load(start: number, length: number): Promise<Uint8Array> {
    const { file, watch, error } = this.context;
    this.check({ start, end: start + length });
    this.#stepsLeft -= STEPS_PER_VISIT + length;
    if (this.#stepsLeft < 0) {
      throw error("LIMIT", `${file.name} repeats its own parts more than ${STEPS_PER_BYTE} times`);
    }
    const bytes = this.buffer.bytes();
    for (let at = start - (start % PAGE_BYTES); at < start + length; at += PAGE_BYTES) {
      if (this.#isRead.has(at)) continue;
      const page = bytes.subarray(at, at + PAGE_BYTES);
      await file.read(at, page.length, () => page);
      await watch.pace();
      this.#isRead.add(at);
    }
    return bytes.subarray(start, start + length);
  }

  /** The elements of the vector or string that the offset at `position` leads to. */
  async vector(position: number, elementBytes: number): Promise<Range> {
    await this.load(this.buffer.__indirect(position), 4);
    const start = this.buffer.__vector(position);
    const range = { start, end: start + this.buffer.__vector_len(position) * elementBytes };
    this.check(range);
    return range;
  }

  async table(position: number, depth: number): Promise<Table> {
    const { buffer, context } = this;
    if (depth > MAX_DEPTH)
      throw context.error("LIMIT", `${context.file.name} is nested too deeply`);
    const start = buffer.__indirect(position);
    await this.load(start, 4);
    const layout = start - buffer.readInt32(start);
    await this.load(layout, 4);
    await this.load(layout, buffer.readInt16(layout));
    const { length } = await this.load(start, buffer.readInt16(layout + 2));
    return new Table(this, { start, end: start + length }, depth);
  }
}

/** Its fields go by their places in the schema. One that is absent is 0, empty or undefined. */
export class Table {
  readonly #pages: Pages;
  readonly #range: Range;
  readonly #depth: number;

  constructor(pages: Pages, range: Range, depth: number) {
    this.#pages = pages;
    this.#range = range;
    this.#depth = depth;
  }

  has(field: number): boolean {
    return this.#positionOf(field, 1) > 0;
  }

  int8(field: number): number {
    const position = this.#positionOf(field, 1);
    return position && this.#pages.buffer.readInt8(position);
  }

  int32(field: number): number {
    const position = this.#positionOf(field, 4);
    return position && this.#pages.buffer.readInt32(position);
  }

  int64(field: number): bigint {
    const position = this.#positionOf(field, 8);
    return position ? this.#pages.buffer.readInt64(position) : 0n;
  }

  /** Where a vector's elements are, without reading them. */
  async range(field: number, elementBytes = 1): Promise<Range> {
    const position = this.#positionOf(field, 4);
    return position ? this.#pages.vector(position, elementBytes) : { start: 0, end: 0 };
  }

  /** Of a string, or of a vector's elements. */
  async bytes(field: number, elementBytes = 1): Promise<Uint8Array> {
    const { start, end } = await this.range(field, elementBytes);
    return this.#pages.load(start, end - start);
  }

  int64s(field: number): Promise<bigint[]> {
    return this.#list(field, 8, (position) => this.#pages.buffer.readInt64(position));
  }

  strings(field: number): Promise<Uint8Array[]> {
    return this.#list(field, 4, async (position) => {
      const { start, end } = await this.#pages.vector(position, 1);
      return this.#pages.load(start, end - start);
    });
  }

  async child(field: number): Promise<Table | undefined> {
    const position = this.#positionOf(field, 4);
    return position ? this.#pages.table(position, this.#depth + 1) : undefined;
  }

  /** A table that must be there. */
  async table(field: number): Promise<Table> {
    const table = await this.child(field);
    if (table) return table;
    throw this.#pages.damaged(this.#range.start);
  }

  /** What `convert` makes of each table of a vector. */
  tables<T>(field: number, convert: (table: Table) => Promise<T>): Promise<T[]> {
    return this.#list(field, 4, async (position) =>
      convert(await this.#pages.table(position, this.#depth + 1)),
    );
  }

  /** An error about the file, whose name `rest` follows. */
  refusal(code: ErrorCode, rest: string): Error {
    const { file, error } = this.#pages.context;
    return error(code, `${file.name} ${rest}`);
  }

  #positionOf(field: number, bytes: number): number {
    const { start, end } = this.#range;
    const offset = this.#pages.buffer.__offset(start, 4 + 2 * field);
    if (offset < 0 || (offset > 0 && start + offset + bytes > end))
      throw this.#pages.damaged(start);
    return offset && start + offset;
  }

  async #list<T>(field: number, step: number, item: (position: number) => T | Promise<T>) {
    const { start, end } = await this.range(field, step);
    await this.#pages.load(start, end - start);
    const items: T[] = [];
    for (let position = start; position < end; position += step) items.push(await item(position));
    return items;
  }
}

export async function rootOf(context: Context): Promise<Table> {
  const pages = new Pages(context);
  await pages.load(0, 4);
  return pages.table(0, 0);
}
