// Values on the wire. wasm/values.h is the other end.

import type { Feed } from "../api/feeds.js";
import type { GpuElements } from "../api/gpu-tensor.js";
import type { Resident } from "../api/tensor.js";
import { elementType } from "../api/tensor-data.js";
import { checkLength, type TensorFeed, tensorFeed } from "../api/tensor-feed.js";
import { copyOfView } from "../core/bytes.js";
import {
  type Data,
  dataLength,
  type ElementType,
  sizeOf,
  type TypeName,
  typeByCode,
} from "../core/element-types.js";
import { disposedError, sessionNotOnGpu } from "../runners/runner.js";
import { Tag } from "./constants.js";
import { Handle } from "./handle.js";
import type { WasmInstance } from "./instance.js";
import type { Wire } from "./wire.js";

export type PlainTensor = { type: TypeName; data: Data; dims: number[] };
/** It has no class of the API's, so a worker can send it, and needs none of their code. */
export type Value =
  | null
  | PlainTensor
  | { resident: Resident; dims: number[] }
  // One that the runtime has kept unasked, and the address of the room that it grows in, or 0.
  | { resident: Resident; dims: number[]; reserve: number }
  | { gpu: GpuElements; type: TypeName; dims: number[] }
  | Value[]
  | Map<unknown, unknown>;

class ResidentValue extends Handle implements Resident {
  readonly type: TypeName;
  readonly size: number;
  readonly #shape: string;

  constructor(instance: WasmInstance, address: number, type: TypeName, dims: readonly number[]) {
    super(instance, "dropValue", address);
    this.type = type;
    this.size = sizeOf(dims);
    this.#shape = dims.join();
  }

  /** Its address, if `instance` holds it under these dims, which a caller may have changed. */
  addressFor(instance: WasmInstance, dims: readonly number[]): number | undefined {
    if (this.claim?.instance === instance && dims.join() === this.#shape) return this.claim.address;
  }

  copy(): Data {
    if (!this.claim) throw disposedError();
    const { instance, address } = this.claim;
    instance.wire.begin().putNumber(address).call("copyValue");
    return (readValue(instance) as PlainTensor).data;
  }
}

/** Copies out resident tensors that `instance` cannot take as they are. Call it before `begin`. */
export function settle(feed: Feed, instance?: WasmInstance): Feed {
  if (Array.isArray(feed)) return feed.map((item) => settle(item, instance));
  // Checked again, since the getter of a later feed may have detached this one's buffer.
  if (feed && "data" in feed) checkLength(feed);
  if (feed && "buffer" in feed) {
    if (!instance?.gpu) throw sessionNotOnGpu("a feed");
    // It may have been disposed by such a getter too, and its buffer given to another tensor.
    if (feed.resident && !(feed.resident as ResidentValue).claim) throw disposedError();
    return feed;
  }
  if (!feed || !("resident" in feed)) return feed;
  const { type, dims, resident } = feed;
  if (instance && resident instanceof ResidentValue && resident.addressFor(instance, dims)) {
    return feed;
  }
  return tensorFeed({ type, dims, data: feed.isKept ? feed.tensor.data : resident.copy() });
}

function putTensor(wire: Wire, { type, dims, data }: TensorFeed, session: number): void {
  wire.putNumber(elementType(type).code).putShape(dims);
  if (!Array.isArray(data)) wire.putBytes(data, session);
  else for (const text of data) wire.putText(text);
}

export function putFeed(instance: WasmInstance, feed: Feed, session: number): void {
  const { wire, gpu } = instance;
  if (feed === null) {
    wire.putNumber(Tag.None);
  } else if (Array.isArray(feed)) {
    wire.putNumber(Tag.Sequence).putNumber(feed.length);
    for (const item of feed) putFeed(instance, item, session);
  } else if ("data" in feed) {
    putTensor(wire.putNumber(Tag.Tensor), feed, session);
  } else if ("keys" in feed) {
    putTensor(wire.putNumber(Tag.Map), feed.keys, session);
    putTensor(wire, feed.values, session);
  } else if (
    "buffer" in feed &&
    !(feed.resident as ResidentValue)?.addressFor(instance, feed.dims)
  ) {
    // An output of ours under other dims names its value too, for the run to hold on to the buffer.
    const claim = (feed.resident as ResidentValue)?.claim;
    wire.putNumber(Tag.OnGpu).putNumber(elementType(feed.type).code).putShape(feed.dims);
    wire.putNumber(gpu?.queue.buffers.numberOf(feed.buffer) ?? 0);
    wire.putNumber(claim?.instance === instance ? claim.address : 0);
  } else {
    const { claim } = feed.resident as ResidentValue;
    if (!claim) throw disposedError();
    wire.putNumber(feed.isConsumed ? Tag.Consumed : Tag.Resident).putNumber(claim.address);
  }
}

function readData(wire: Wire, type: ElementType, size: number): Data {
  if (type.name === "string") return wire.list(() => wire.text(), size);
  return copyOfView(new type.array(wire.heap.buffer, wire.number(), dataLength(type, size)));
}

function readTensor(wire: Wire): PlainTensor {
  const type = typeByCode(wire.number()) as ElementType;
  const dims = wire.shape();
  return { type: type.name, data: readData(wire, type, sizeOf(dims)), dims };
}

export function readValue(instance: WasmInstance): Value {
  const { wire } = instance;
  const tag = wire.number();
  switch (tag) {
    case Tag.Tensor:
      return readTensor(wire);
    case Tag.Sequence:
      return wire.list(() => readValue(instance));
    case Tag.Map: {
      const keys: ArrayLike<unknown> = readTensor(wire).data;
      const values = readTensor(wire).data;
      return new Map(Array.from(keys, (key, index) => [key, values[index]]));
    }
    case Tag.Kept:
    case Tag.Resident: {
      const type = typeByCode(wire.number()) as ElementType;
      const dims = wire.shape();
      const resident = new ResidentValue(instance, wire.number(), type.name, dims);
      const id = wire.number();
      if (tag === Tag.Kept) return { resident, dims, reserve: id };
      if (!instance.gpu || !id) return { resident, dims };
      return { gpu: instance.gpu.lend(id, type, resident), type: type.name, dims };
    }
    default:
      return null;
  }
}
