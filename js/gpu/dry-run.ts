// A run on zeros that fetches nothing, and so only finds out which programs a model needs.
// src/gpu/executor.h says how far it goes.

import { Fetch, Tag } from "../bridge/constants.js";
import type { Port } from "../bridge/descriptions.js";
import type { Wire } from "../bridge/wire.js";
import { dataLength, sizeOf, typeByName } from "../core/element-types.js";

/** A model's few bytes may declare any shapes, and loop for ever. */
const MOST_FEED_BYTES = 1 << 26;
const MOST_MS = 500;

function feedFor({ type: { kind, element, shape } }: Port) {
  const type = typeByName.get(element);
  const isFixed = shape?.every((dim): dim is number => typeof dim === "number");
  if (kind !== "tensor" || !type || type.name === "string" || !isFixed) return undefined;
  const dims = shape as number[];
  const bytes = dataLength(type, sizeOf(dims)) * type.array.BYTES_PER_ELEMENT;
  return { code: type.code, dims, bytes };
}

/** A function of the session's address, or undefined unless all inputs have fixed shapes. */
export function dryRunOf(wire: Wire, inputs: Port[], outputCount: number) {
  const feeds = inputs.flatMap((input) => feedFor(input) ?? []);
  const total = feeds.reduce((sum, { bytes }) => sum + bytes, 0);
  if (feeds.length < inputs.length || !(total <= MOST_FEED_BYTES)) return undefined;
  return (session: number): void => {
    let job = 0;
    try {
      wire.begin().putNumber(session);
      for (const { code, dims, bytes } of feeds) {
        wire.putNumber(Tag.Tensor).putNumber(code).putShape(dims);
        wire.putBytes(new Uint8Array(bytes), session);
      }
      for (let i = 0; i < outputCount; i++) wire.putNumber(Fetch.Skip);
      job = wire.putNumber(false).call("startJob").number();
      wire.begin().putNumber(job).putNumber(MOST_MS).call("advanceJob");
    } catch (error) {
      // A model need not take zeros.
      if (wire.hasTrapped) throw error;
    } finally {
      if (job) wire.drop("dropJob", job);
    }
  };
}
