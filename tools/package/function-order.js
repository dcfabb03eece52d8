// Puts similar functions of a wasm file side by side, after any further passes of binaryen's:
//   node tools/package/function-order.js FILE [PASS...]
// gzip finds repeats only within 32 KB, and the linker's order scatters them. This saves 5%.
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { root, run } from "../setup/shell.js";

/** Functions are alike if they share runs of this many bytes. */
const RUN_BYTES = 5;
/** A run that more functions have tells little, and would make the search slow. */
const MOST_OWNERS = 400;
/** How much the functions before the last one count, each against its successor. */
const MEMORY = 0.97;
const CODE_SECTION = 10;
const FEATURES = `simd relaxed-simd threads exception-handling bulk-memory bulk-memory-opt sign-ext
  mutable-globals nontrapping-float-to-int multivalue reference-types`.split(/\s+/);

/** @param {Buffer} wasm @returns {Buffer[]} */
function functionBodies(wasm) {
  let at = 8;
  const number = () => {
    let value = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = wasm[at++];
      value += (byte & 127) * 2 ** shift;
      if (byte < 128) return value;
    }
  };
  const block = () => {
    const length = number();
    at += length;
    return wasm.subarray(at - length, at);
  };
  while (wasm[at++] !== CODE_SECTION) block();
  number();
  return Array.from({ length: number() }, block);
}

/**
 * Each next function is the one with the greatest share of its runs in those just before.
 * @param {Buffer[]} bodies
 * @returns {number[]} The place of each.
 */
function placesOf(bodies) {
  const runs = bodies.map((body) => {
    const length = Math.max(body.length - RUN_BYTES + 1, 0);
    return new Set(Array.from({ length }, (_, at) => body.readUIntLE(at, RUN_BYTES)));
  });
  /** @type {Map<number, number[]>} */
  const owners = new Map();
  for (const [index, own] of runs.entries()) {
    for (const run of own) (owners.get(run) ?? owners.set(run, []).get(run))?.push(index);
  }
  const places = bodies.map(() => -1);
  const scores = new Float64Array(bodies.length);
  for (let place = 0; place < bodies.length; place++) {
    let best = -1;
    for (let index = 0; index < bodies.length; index++) {
      if (places[index] < 0 && (best < 0 || scores[index] > scores[best])) best = index;
    }
    places[best] = place;
    for (let index = 0; index < bodies.length; index++) scores[index] *= MEMORY;
    for (const run of runs[best]) {
      const sharers = owners.get(run) ?? [];
      if (sharers.length > MOST_OWNERS) continue;
      for (const index of sharers)
        scores[index] += 1 / (Math.sqrt(runs[index].size) * sharers.length);
    }
  }
  return places;
}

/** @param {number} value @returns {number[]} */
const leb128 = (value) => (value < 128 ? [value] : [(value & 127) | 128, ...leb128(value >> 7)]);
/** @param {number[]} bytes */
const sized = (bytes) => [...leb128(bytes.length), ...bytes];
/** @param {string} text */
const name = (text) => sized([...Buffer.from(text)]);

/**
 * A section that names each function after its place, by which binaryen then sorts them.
 * @param {number[]} places
 * @param {number} imported The functions that come before those with a body.
 */
function nameSection(places, imported) {
  const names = places.flatMap((place, index) => [
    ...leb128(imported + index),
    ...name(`f${String(place).padStart(6, "0")}`),
  ]);
  return Buffer.from([
    0,
    ...sized([...name("name"), 1, ...sized([...leb128(places.length), ...names])]),
  ]);
}

const [path, ...passes] = process.argv.slice(2);
const file = resolve(path);
/** @param {string[]} args */
const optimize = (...args) =>
  run(process.execPath, [
    join(root, "node_modules/binaryen/bin/wasm-opt"),
    ...FEATURES.map((feature) => `--enable-${feature}`),
    ...[file, ...args, "--output", file],
  ]);

if (passes.length > 0) optimize(...passes);
const wasm = readFileSync(file);
const imports = WebAssembly.Module.imports(new WebAssembly.Module(wasm));
const imported = imports.filter(({ kind }) => kind === "function").length;
writeFileSync(file, Buffer.concat([wasm, nameSection(placesOf(functionBodies(wasm)), imported)]));
optimize("--reorder-functions-by-name", "--strip-debug");
