// What the fuzzers start from: a model with its feeds as initializers, as feeds.h describes.
import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ModelProto, tensorProto } from "../../support/model.js";
import { tensor } from "../../support/tensors.js";

export const MOST_BYTES = 65_536;

function tensorsOf(value) {
  if (!(value instanceof Map)) return [value].flat().filter((item) => item?.type);
  const listOf = (items) => {
    const type = { string: "string", bigint: "int64", number: "float32" }[typeof items[0]];
    return tensor(type ?? "int64", items);
  };
  return [listOf([...value.keys()]), listOf([...value.values()])];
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
