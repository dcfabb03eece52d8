// Reads enums and constants from the C++ source. They are found by name, in whichever header of
// src/ or file of wasm/ has them.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../tools/setup/shell.js";

function textsIn(folder, ending) {
  return readdirSync(join(root, folder), { recursive: true })
    .filter((file) => ending.test(file))
    .map((file) => readFileSync(join(root, folder, file), "utf8").replace(/\/\/.*/g, ""));
}

const texts = [...textsIn("src", /\.h$/), ...textsIn("wasm", /\.(h|cpp)$/)];

/** What the pattern's group holds, in the one place where it matches. */
function definition(name, pattern) {
  const found = texts.flatMap((text) => [...text.matchAll(new RegExp(pattern, "gs"))]);
  assert.equal(found.length, 1, `${name} has ${found.length} definitions in C++`);
  return found[0][1];
}

/** The value of an integer expression, which may use the names in `known`. */
function evaluate(expression, known = {}) {
  const unsuffixed = expression.replace(/(?<=\b\d+)[ul]+\b/gi, "");
  return new Function(...Object.keys(known), `return (${unsuffixed})`)(...Object.values(known));
}

export function cppConstant(name) {
  return evaluate(definition(name, `constexpr \\w+ ${name} = ([^;]+);`));
}

/** The members of an enum such as "Code" or "Value::Kind", with their values. */
export function cppEnum(name) {
  const [own, scope] = name.split("::").reverse();
  // A class ends with a brace at the start of a line, and only what it holds is indented.
  const before = scope ? `(?:class|struct) ${scope} \\{(?:(?!\\n\\}).)*?` : "\\n";
  const body = definition(name, `${before}enum (?:class )?${own}\\b[^{;]*\\{([^}]*)\\}`);
  const members = {};
  let next = 0;
  for (const [, member, expression] of body.matchAll(/(\w+)\s*(?:=([^,]+))?/g)) {
    members[member] = expression ? evaluate(expression, members) : next;
    next = members[member] + 1;
  }
  return members;
}
