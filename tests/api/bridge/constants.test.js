// The numbers and names that both C++ and TypeScript spell out must be the same in both.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { buildSync } from "esbuild";
import { root } from "../../../tools/setup/shell.js";
import { cppConstant, cppEnum } from "../../support/cpp-source.js";

/** A module of js/, whose exports the package keeps to itself. */
function importSource(file) {
  const options = { entryPoints: [join(root, "js", file)], format: "esm", write: false };
  const [{ text }] = buildSync(options).outputFiles;
  return import(`data:text/javascript,${encodeURIComponent(text)}`);
}

const constants = await importSource("bridge/constants.ts");
const gpuConstants = await importSource("gpu/constants.ts");
const { ELEMENT_TYPES } = await importSource("core/element-types.ts");

const read = (file) => readFileSync(join(root, file), "utf8");
const numbered = (names) => names.map((name, index) => [name, index]);
/** A TypeScript enum also maps its numbers back to their names. */
const membersOf = (object) => Object.entries(object).filter(([, value]) => Number.isInteger(value));

/** Compares pairs of name and number. INVALID_MODEL and InvalidModel count as one name. */
function assertSame(pairs, members) {
  const plain = ([name, number]) => [name.replaceAll("_", "").toLowerCase(), number];
  assert.deepEqual(pairs.map(plain), Object.entries(members).map(plain));
}

test("error codes have C++'s numbers and names", () => {
  assertSame(numbered(constants.ERROR_CODES), cppEnum("Code"));
  assert.deepEqual(constants.ERROR_CODES, read("src/core/error.cpp").match(/(?<=")[A-Z_]+(?=")/g));
});

test("the kinds of declared types have C++'s numbers", () => {
  assertSame(numbered(constants.TYPE_KINDS), cppEnum("ValueType::Kind"));
});

test("the kinds of fetches have C++'s numbers", () => {
  assertSame(membersOf(constants.Fetch), cppEnum("Fetch"));
});

test("the tags of values have C++'s numbers, and begin with the kinds of values", () => {
  const tags = membersOf(constants.Tag);
  assertSame(tags, cppEnum("Tag"));
  assertSame(tags.slice(0, constants.Tag.Resident), cppEnum("Value::Kind"));
});

test("the GPU's commands have C++'s numbers, and its uniforms C++'s size", () => {
  assertSame(membersOf(gpuConstants.Command), cppEnum("Command"));
  assert.equal(gpuConstants.UNIFORM_BYTES, cppConstant("kUniformBytes"));
});

test("element types have C++'s numbers", () => {
  const codes = ELEMENT_TYPES.map(({ name, code }) => [name, code]);
  assertSame([["undefined", 0], ...codes], cppEnum("DType"));
});

test("element types have C++'s names and widths", () => {
  const rows = read("src/core/dtype.cpp").matchAll(/\{"(\w+)", (\d+)\}/g);
  const numeric = ELEMENT_TYPES.filter(({ name }) => name !== "string");
  assert.deepEqual(
    [["undefined", 0], ...numeric.map(({ name, bits }) => [name, bits])],
    Array.from(rows, ([, name, bits]) => [name, Number(bits)]),
  );
});

test("the memory has the sizes that the wasm is linked for", () => {
  const flags = read("wasm/CMakeLists.txt");
  const pages = (which) => {
    const [, count, unit] = flags.match(`-s${which}_MEMORY=(\\d+)(MB|GB)`);
    return (count * { MB: 2 ** 20, GB: 2 ** 30 }[unit]) / 2 ** 16;
  };
  assert.equal(constants.INITIAL_PAGES, pages("INITIAL"));
  assert.equal(constants.MAXIMUM_PAGES, pages("MAXIMUM"));
});

test("the declared calls are those that C++ binds", () => {
  const namesIn = (text, pattern) => Array.from(text.matchAll(pattern), ([, name]) => name).sort();
  const [interfaces] = read("js/bridge/glue.ts").match(/export interface.*(?=interface Exports)/s);
  assert.deepEqual(
    namesIn(interfaces, /^ {2}(\w+)[:(]/gm),
    namesIn(read("wasm/bindings.cpp"), /function\("(\w+)"/g),
  );
});
