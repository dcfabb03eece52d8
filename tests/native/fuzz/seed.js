// What the fuzzers start from: a model with its feeds as initializers, as run.cpp takes it.
import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ModelProto, tensorProto } from "../../support/model.js";

export const MOST_BYTES = 16_384;

export function writeSeed(folder, model, feeds) {
  const initializer = Object.entries(feeds)
    .filter(([, value]) => value?.type)
    .map(([name, value]) => tensorProto(name, value));
  // Messages that follow each other are read as one.
  const tail = ModelProto.encode(ModelProto.fromObject({ graph: { initializer } })).finish();
  const seed = Buffer.concat([model, tail]);
  if (seed.length > MOST_BYTES) return;
  writeFileSync(join(folder, createHash("sha1").update(seed).digest("hex")), seed);
}
