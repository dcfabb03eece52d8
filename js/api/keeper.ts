// Outputs that wait in the runtime until they are read, so that a caller who only feeds them back
// pays for no copy. The runtime offers the large ones: see is_worth_keeping in wasm/bindings.cpp.
//
// Nothing here counts on `dispose` or on the garbage collector. A session keeps only what its last
// run was fed or has made. The rest is copied into plain arrays, which go when their tensors do.
// The collector can only spare that copy, if it has found by then that a huge output is forgotten.
import type { Value } from "../bridge/values.js";
import { type Data, sizeOf } from "../core/element-types.js";
import { host } from "../hosts/host.js";
import type { Feed } from "./feeds.js";
import { keptTensor, type Resident, toOutput } from "./tensor.js";

/** Copying so many elements takes far longer than a turn of the event loop. */
const HUGE = 2 ** 24;

/**
 * The elements of an output. A cache that grows in place has one for all its lengths, since each
 * is the first rows of the next. So the tensors that a loop leaves behind cost no copy either.
 */
class Holding {
  /** The longest, until it is copied out. */
  resident: Resident | undefined;
  data: Data | undefined;
  isShared = false;
  /** The address of the room that it grows in, or 0. */
  readonly reserve: number;
  /** What its only tensor reads it through, until `watched` takes this one's place. */
  reader: Kept | undefined;
  watched: WeakRef<Kept> | undefined;

  constructor(resident: Resident, reserve: number) {
    this.resident = resident;
    this.reserve = reserve;
  }

  share(other: Resident): void {
    const own = this.resident as Resident;
    this.isShared = true;
    this.resident = other.size > own.size ? other : own;
    (other.size > own.size ? own : other).drop();
  }

  copyOut(): void {
    this.data ??= this.resident?.copy();
    this.drop();
  }

  drop(): void {
    this.resident?.drop();
    this.resident = undefined;
  }
}

/** The first `size` elements in all, taken evenly from the start of each head. */
function firstRows(cache: Float32Array, heads: number, size: number): Data {
  const rows = new (cache.constructor as Float32ArrayConstructor)(size);
  for (let head = 0; head < heads; head++) {
    const start = (cache.length / heads) * head;
    rows.set(cache.subarray(start, start + size / heads), (size / heads) * head);
  }
  return rows;
}

/** What stands behind the `data` of one tensor. */
export interface Kept {
  /** Undefined unless the runtime has just these elements. */
  resident(): Resident | undefined;
  read(): Data;
  write(data: Data): void;
  drop(): void;
  /** Whether the caller looks at the class of each feed's array: see probes.ts. */
  isProbed: boolean;
}

function keptIn(given: Holding, dims: number[], isProbed: boolean, onRead: () => void): Kept {
  const [size, heads] = [sizeOf(dims), dims[0] * dims[1]];
  let holding: Holding | undefined = given;
  let data: Data | undefined;
  return {
    isProbed,
    resident: () => (holding?.resident?.size === size ? holding.resident : undefined),
    read() {
      if (holding) {
        holding.copyOut();
        data = holding.data;
        if (holding.isShared) data = firstRows(data as Float32Array, heads, size);
        holding = undefined;
        onRead();
      }
      return data as Data;
    },
    write(other) {
      this.drop();
      data = other;
    },
    drop() {
      if (!holding?.isShared) holding?.drop();
      holding = undefined;
    },
  };
}

export function residentsIn(feed: Feed): Resident[] {
  if (Array.isArray(feed)) return feed.flatMap(residentsIn);
  return feed && "resident" in feed && feed.resident ? [feed.resident] : [];
}

/** One for each session. */
export class Keeper {
  #holdings: Holding[] = [];
  /** The positions of the outputs that the caller reads. Those become plain tensors at once. */
  readonly #read = new Set<number>();
  /** The position that each such copy came from, in case it is fed back after all. */
  readonly #copies = new WeakMap<ArrayBufferLike, number>();
  #isClosed = false;
  isProbed = false;

  /** Before a run, copies out all that is not among its feeds. */
  begin(feeds: Feed[]): void {
    for (const feed of this.#read.size > 0 ? feeds : []) {
      if (!feed || !("data" in feed)) continue;
      this.#read.delete(this.#copies.get((feed.data as Uint8Array).buffer) as number);
    }
    if (this.#holdings.length === 0) return;
    const fed = new Set<unknown>(residentsIn(feeds));
    for (const holding of this.#holdings) {
      if (holding.watched && !holding.watched.deref()) holding.drop();
      else if (!fed.has(holding.resident)) holding.copyOut();
    }
    this.#holdings = this.#holdings.filter(({ resident }) => resident);
  }

  /**
   * Passes on a run's outputs, and watches their tensors if they are huge. A weak reference holds
   * its target until the task ends, so they then come in a later task.
   */
  watch<T>(outputs: T | Promise<T>): T | Promise<T> {
    let size = 0;
    for (const { reader, resident } of this.#holdings) size += (reader && resident?.size) || 0;
    if (size < HUGE) return outputs;
    for (const holding of this.#holdings) {
      if (holding.reader) holding.watched = new WeakRef(holding.reader);
      holding.reader = undefined;
    }
    return Promise.all([outputs, host.pause()]).then(([given]) => given);
  }

  /** No output may hold on to the runtime's memory after its session. */
  close(): void {
    this.#isClosed = true;
    this.begin([]);
  }

  /** What the caller gets for the value of the output at `position`. */
  output(value: Value, position: number): unknown {
    if (!value || !("reserve" in value)) return toOutput(value);
    const { resident, reserve, dims } = value;
    const read = this.#read;
    if (read.has(position) || this.#isClosed) {
      const copied = new Holding(resident, 0);
      copied.copyOut();
      this.#copies.set((copied.data as Uint8Array).buffer, position);
      return toOutput({ type: resident.type, data: copied.data as Data, dims });
    }
    let holding =
      reserve && this.#holdings.find((each) => each.resident && each.reserve === reserve);
    if (holding) {
      holding.share(resident);
    } else {
      holding = new Holding(resident, reserve);
      this.#holdings.push(holding);
    }
    // Being bound, the function does not hold on to this keeper and the other outputs.
    const kept = keptIn(holding, dims, this.isProbed, read.add.bind(read, position));
    if (!reserve) holding.reader = kept;
    return keptTensor(kept, resident.type, dims);
  }
}
