// Writes src/ops/text/unicode_tables.inc from the Unicode data of the Node that runs it.
import { writeFileSync } from "node:fs";

const CATEGORIES =
  "Cn Cc Cf Co Cs Ll Lm Lo Lt Lu Mc Me Mn Nd Nl No Pc Pd Pe Pf Pi Po Ps Sc Sk Sm So Zl Zp Zs";
// The scripts in everyday use. The first name stands for all others.
const SCRIPTS =
  "Unknown Arabic Armenian Bengali Bopomofo Common Cyrillic Devanagari Ethiopic Georgian Greek " +
  "Gujarati Gurmukhi Han Hangul Hebrew Hiragana Inherited Kannada Katakana Khmer Lao Latin " +
  "Malayalam Myanmar Oriya Sinhala Tamil Telugu Thaana Thai Tibetan";

/**
 * The runs of code points that have the same one of `names`: its index, and the run's length.
 * @param {string} property
 * @param {string} names
 * @param {RegExp} [indifferent] code points that may join any run
 */
function runsOf(property, names, indifferent) {
  const tests = names
    .split(" ")
    .map((name, i) => (i ? RegExp(`\\p{${property}=${name}}`, "u") : /^$/));
  let run = { index: -1, length: 0 };
  const runs = [];
  for (let code = 0; code <= 0x10ffff; code++) {
    const character = String.fromCodePoint(code);
    const found = () =>
      Math.max(
        tests.findIndex((test) => test.test(character)),
        0,
      );
    const index = indifferent?.test(character) ? run.index : found();
    if (index !== run.index) {
      run = { index, length: 0 };
      runs.push(run);
    }
    run.length++;
  }
  return runs;
}

/**
 * Seven bits to a byte, the lowest first. The top bit says that more follow.
 * @param {number} value
 * @returns {number[]}
 */
function varint(value) {
  return value < 128 ? [value] : [(value & 127) | 128, ...varint(value >> 7)];
}

/**
 * @param {string} name
 * @param {string} names
 * @param {{ index: number, length: number }[]} runs
 */
function table(name, names, runs) {
  const bytes = runs.flatMap(({ index, length }) => [index, ...varint(length)]);
  const lines = (/** @type {string} */ text) => text.match(/.{1,92}(?<=[, ])/g) ?? [];
  return [
    `constexpr std::string_view k${name}Names =`,
    `${lines(`${names} `)
      .map((line) => `    "${line}"`)
      .join("\n")};`,
    `constexpr uint8_t k${name}Runs[] = {`,
    ...lines(`${bytes},`).map((line) => `    ${line}`),
    "};",
  ];
}

const source = [
  `// Written by tools/unicode.js from Unicode ${process.versions.unicode}.`,
  "// clang-format off",
  ...table("Category", CATEGORIES, runsOf("gc", CATEGORIES)),
  ...table("Script", SCRIPTS, runsOf("sc", SCRIPTS, /\p{Cn}/u)),
];
writeFileSync(
  new URL("../src/ops/text/unicode_tables.inc", import.meta.url),
  `${source.join("\n")}\n`,
);
