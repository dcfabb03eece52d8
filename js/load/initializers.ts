// The names of a model's initializers, also of those that the runtime drops or folds away.
import { utf8 } from "../text.js";
import { FIXED_SIZES, WireType } from "./fields.js";

/** The fields of onnx.proto that lead to the names of dense and sparse ones, by their numbers. */
interface Path {
  [field: number]: Path | "name" | undefined;
}
const MODEL: Path = { 7: { 5: { 8: "name" }, 15: { 1: { 8: "name" } } } };

/**
 * Gives a test for the names in a skimmed model, of which it keeps nothing else. Few programs
 * ever ask, so they are decoded only then.
 */
export function initializersOf(model: Uint8Array): (name: string) => boolean {
  const names: Uint8Array[] = [];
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
      if (inner === "name") names.push(model.slice(position, next));
      else if (inner) walk(inner, next);
      position = next;
    }
  }
  walk(MODEL, model.length);
  return testFor(names);
}

/** A function of its own, since a closure of the one above would keep the model. */
function testFor(names: Uint8Array[]): (name: string) => boolean {
  let decoded: Set<string> | undefined;
  return (name) => {
    decoded ??= new Set(names.map(utf8));
    return decoded.has(name);
  };
}
