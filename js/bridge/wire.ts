// The messages to and from the runtime: flat lists of doubles, with bytes in between. wasm/wire.h
// is the other end. Addresses reach 4 GB, so they never meet a bit operator.

import { length as utf8Length, write as writeUtf8 } from "@protobufjs/utf8";
import { OnnxletError } from "../core/error.js";
import { utf8 } from "../core/text.js";
import { ERROR_CODES } from "./constants.js";
import type { Calls, Drops, Glue } from "./glue.js";

const INBOX_BYTES = 1 << 17;
/** More bytes than this go straight into a block of their own, at the price of another call. */
const INLINE_BYTES = 1 << 13;

const wordsFor = (bytes: number): number => Math.floor(bytes / 8) + 1;

/** Write a request, make a call, and read its reply before the next call or drop. */
export class Wire {
  /** A trap is a bug of ours, and leaves the instance unfit for new sessions. */
  hasTrapped = false;
  readonly #glue: Glue;
  readonly #memory: WebAssembly.Memory;
  readonly #bridge: number;
  #bytes = new Uint8Array(0);
  #words = new Float64Array(0);
  /** These four count words. */
  #inbox = 0;
  #capacity = 0;
  #written = 0;
  #next = 0;

  constructor(glue: Glue, memory: WebAssembly.Memory, threads: number, mayBlock: boolean) {
    this.#glue = glue;
    this.#memory = memory;
    this.#bridge = glue.openBridge(threads, +mayBlock);
    this.#resize(INBOX_BYTES);
  }

  /** All of the runtime's memory. Any call may replace this view. */
  get heap(): Uint8Array {
    return this.#bytes;
  }

  get bytesInUse(): number {
    return this.#glue.bytesInUse();
  }

  /** The pools give up their blocks before an allocation fails, as this one must. */
  freeIdleBlocks(): void {
    this.#glue.stage(this.#bridge, 0, 2 ** 32 - 2 ** 20);
  }

  begin(): this {
    this.#written = 0;
    if (this.#capacity * 8 > INBOX_BYTES) this.#resize(INBOX_BYTES);
    return this;
  }

  putNumber(value: number | boolean): this {
    const index = this.#claim(1);
    this.#words[index] = +value;
    return this;
  }

  putShape(dims: readonly number[]): this {
    this.putNumber(dims.length);
    for (const dim of dims) this.putNumber(dim);
    return this;
  }

  putText(text: string): this {
    const length = utf8Length(text);
    this.putNumber(length);
    const address = this.#claim(wordsFor(length)) * 8;
    writeUtf8(text, this.#bytes, address);
    return this;
  }

  /** A large block is taken from the pool of `session`, if that is given. */
  putBytes(bytes: Uint8Array, session = 0): this {
    const { length } = bytes;
    let address: number;
    if (length > INLINE_BYTES) {
      this.#receive(this.#glue.stage(this.#bridge, session, length));
      address = this.number();
      this.putNumber(this.number());
    } else {
      this.putNumber(0).putNumber(length);
      address = this.#claim(wordsFor(length)) * 8;
    }
    if (length > 0) this.#bytes.set(bytes, address);
    return this;
  }

  call(name: keyof Calls): this {
    let reply: number;
    try {
      reply = this.#glue[name](this.#bridge);
    } catch (trap) {
      this.hasTrapped = true;
      throw trap;
    }
    this.#receive(reply);
    return this;
  }

  drop(name: keyof Drops, object: number): void {
    if (!this.hasTrapped) this.#glue[name](this.#bridge, object);
  }

  number(): number {
    return this.#words[this.#next++];
  }

  flag(): boolean {
    return this.number() !== 0;
  }

  list<T>(item: () => T, length = this.number()): T[] {
    const items: T[] = [];
    while (items.length < length) items.push(item());
    return items;
  }

  shape(): number[] {
    // Truncating makes them small integers again, which engines index by faster.
    return this.list(() => this.number() | 0);
  }

  text(): string {
    const length = this.number();
    const address = this.#next * 8;
    this.#next += wordsFor(length);
    return this.#decode(address, length);
  }

  #decode(address: number, length: number): string {
    return utf8(this.#bytes.subarray(address, address + length));
  }

  /** The index in the heap of the request's next `count` words. */
  #claim(count: number): number {
    const start = this.#written;
    this.#written += count;
    if (this.#written > this.#capacity) this.#resize(Math.min(this.#written * 12, 2 ** 32 - 8));
    return this.#inbox + start;
  }

  #resize(bytes: number): void {
    this.#receive(this.#glue.resizeInbox(this.#bridge, bytes));
    this.#inbox = this.number() / 8;
    this.#capacity = Math.floor(bytes / 8);
  }

  #receive(reply: number): void {
    const { buffer } = this.#memory;
    if (buffer !== this.#bytes.buffer) {
      this.#bytes = new Uint8Array(buffer);
      this.#words = new Float64Array(buffer);
    }
    this.#next = reply / 8;
    const code = ERROR_CODES[this.number() - 1];
    if (!code) return;
    const message = this.#decode(this.number(), this.number());
    const advice =
      code === "OUT_OF_MEMORY"
        ? "; WebAssembly has at most 4 GB: release other sessions, or use a smaller model or input"
        : "";
    throw new OnnxletError(code, message + advice);
  }
}
