// What the fuzzers start from: a model with its feeds as initializers, as feeds.h describes.
import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ModelProto, tensorProto } from "../../support/model.js";

export const MOST_BYTES = 65_536;

function listOf(items) {
  const dims = [items.length];
  if (typeof items[0] === "string") return { type: "string", dims, data: items };
  if (typeof items[0] === "number")
    return { type: "float32", dims, data: Float32Array.from(items) };
  return { type: "int64", dims, data: BigInt64Array.from(items) };
}

function tensorsOf(value) {
  if (value instanceof Map) return [listOf([...value.keys()]), listOf([...value.values()])];
  return [value].flat().filter((item) => item?.type);
}

export function writeSeed(folder, model, feeds) {
  const initializer = Object.entries(feeds).flatMap(([name, value]) =>
    tensorsOf(value).map((each) => tensorProto(name, each)),
  );
  // Messages that follow each other are read as one.
  const tail = ModelProto.encode(ModelProto.fromObject({ graph: { initializer } })).finish();
  const seed = Buffer.concat([model, tail]);
  if (seed.length > MOST_BYTES) return;
  writeFileSync(join(folder, createHash("sha1").update(seed).digest("hex")), seed);
}
