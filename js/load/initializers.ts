// The names of a model's initializers, also of those that the runtime drops or folds away.
import { utf8 } from "../core/text.js";
import { FIXED_SIZES, WireType } from "./fields.js";

/** The fields of onnx.proto that lead to the names of dense and sparse ones, by their numbers. */
interface Path {
  [field: number]: Path | "name" | undefined;
}
const MODEL: Path = { 7: { 5: { 8: "name" }, 15: { 1: { 8: "name" } } } };

/** A skimmed model up to this size is kept until a name is asked for, which few programs ever do. */
const KEPT_BYTES = 1 << 20;

function namesIn(model: Uint8Array): Set<string> {
  const names = new Set<string>();
  let position = 0;
  function varint(): number {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = model[position++] ?? 0;
      value += (byte & 127) * scale;
      if (byte < 128) return value;
    }
  }
  function walk(path: Path, end: number): void {
    while (position < end) {
      const tag = varint();
      const type = tag & 7;
      if (type === WireType.Varint) varint();
      const length = type === WireType.Bytes ? varint() : (FIXED_SIZES[type] ?? 0);
      const next = Math.min(position + length, end);
      const inner = type === WireType.Bytes && path[tag >>> 3];
      if (inner === "name") names.add(utf8(model.subarray(position, next)));
      else if (inner) walk(inner, next);
      position = next;
    }
  }
  walk(MODEL, model.length);
  return names;
}

/** Gives a test for the names in a skimmed model. */
export function initializersOf(model: Uint8Array): (name: string) => boolean {
  let known = model.length > KEPT_BYTES ? namesIn(model) : model;
  return (name) => {
    if (!(known instanceof Set)) known = namesIn(known);
    return known.has(name);
  };
}
