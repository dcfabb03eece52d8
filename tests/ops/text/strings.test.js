import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertTensor,
  i64,
  model,
  node,
  rejectsWith,
  runOnce,
  runOp,
  tensor,
} from "../../support/index.js";

const texts = (values, dims) => tensor("string", values, dims);

async function once(type, values, attrs) {
  const x = texts(values);
  const nodes = [node(type, "x", "y", attrs)];
  return (await runOnce(model({ inputs: { x }, nodes, outputs: ["y"] }), { x })).y.data;
}

const matches = async (pattern, values) =>
  Array.from(await once("RegexFullMatch", values, { pattern }), Boolean);

// A pattern, texts that it matches, and texts that it does not.
const RE2_SYNTAX = [
  [String.raw`\pL+`, ["éЖ日"], ["a1", ""]],
  [String.raw`\p{Greek}\P{Greek}\p{^Nd}`, ["αa-"], ["αβ-", "αa٣"]],
  [String.raw`[^\p{Han}\d]\p{Any}`, ["a\n"], ["日a", "1a"]],
  ["[[:alpha:][:^ascii:]]+", ["aZé"], ["a1"]],
  ["[]a-]+[^]]", ["]-ab"], ["a]", "bb"]],
  [String.raw`\Q.*\E+`, [".*", ".**"], ["ab", ".*.*"]],
  [String.raw`\x{1F642}\101\0\t\.`, ["🙂A\0\t."], ["🙂A\0\tx"]],
  ["a(?i)b|c", ["aB", "C"], ["Ab"]],
  ["(?i)[^k]σ", ["aΣ", "aς"], ["Kσ", "\u212aσ"]],
  [String.raw`(?i)\W`, ["-"], ["k", "K"]],
  ["(?P<one>a)(?<two>b)(?U)c+", ["abcc"], ["ab"]],
  ["a{,2}b{", ["a{,2}b{"], ["aab"]],
  [String.raw`a$\n?`, ["a"], ["a\n"]],
  [String.raw`a\Bb\z`, ["ab"], ["a b"]],
  ["", [""], ["a"]],
];

for (const [pattern, accepted, refused] of RE2_SYNTAX) {
  test(`RegexFullMatch reads /${pattern}/ as RE2 does`, async () => {
    const expected = [...accepted.map(() => true), ...refused.map(() => false)];
    assert.deepEqual(await matches(pattern, [...accepted, ...refused]), expected);
  });
}

test("RegexFullMatch ends on patterns that take a backtracking matcher forever", async () => {
  const long = "a".repeat(20_000);
  for (const pattern of ["(a*)*b", "(a|aa)+b", "(a?){30}a{30}a*b"]) {
    assert.deepEqual(await matches(pattern, [long, `${long}b`]), [false, true]);
  }
});

test("RegexFullMatch refuses what is not RE2", async () => {
  const groups = ["(", "a)", "(?=a)", "(?<!a)", "(?P<>a)"];
  const repetitions = ["*", "a**", "a{2,1}", "a{1001}"];
  const classes = ["[a", "[b-a]", "[[:no:]]", "\\p{L"];
  const escapes = ["\\", "\\1", "\\q", "\\x1", "\\x{110000}"];
  for (const pattern of [...groups, ...repetitions, ...classes, ...escapes]) {
    await rejectsWith(matches(pattern, ["a"]), "INVALID_MODEL", /in the pattern/);
  }
  await rejectsWith(matches(String.raw`\p{Runic}`, ["a"]), "UNSUPPORTED", /Runic/);
  for (const pattern of ["(a{1000}){1000}", "((a{1000}){150}){0}".repeat(2), "(".repeat(5000)]) {
    await rejectsWith(matches(pattern, ["a"]), "LIMIT", /too large/);
  }
});

test("StringNormalizer changes the case of alphabets as Unicode does", async () => {
  const letters = Array.from({ length: 0x580 - 0x20 }, (_, i) => String.fromCodePoint(0x20 + i));
  const changes = { LOWER: (text) => text.toLowerCase(), UPPER: (text) => text.toUpperCase() };
  for (const [action, change] of Object.entries(changes)) {
    // Letters whose other case has several characters, or came with a recent Unicode, are left out.
    const simple = letters.filter((each) => change(each).length === 1 && change(each) < "\u2000");
    const changed = await once("StringNormalizer", simple, { case_change_action: action });
    assert.deepEqual(changed, simple.map(change));
  }
  assert.deepEqual(await once("StringNormalizer", ["aß"], { case_change_action: "UPPER" }), ["Aß"]);
});

test("StringSplit takes Unicode's spaces for white space", async () => {
  const [y, counts] = await runOp("StringSplit", { inputs: [texts("a\u3000b\u00a0")], outputs: 2 });
  assertTensor(y, texts(["a", "b"]));
  assertTensor(counts, i64(2));
});

test("the operators on strings check their inputs", async () => {
  const column = texts(["a", "b"], [2, 1]);
  await rejectsWith(runOp("StringNormalizer", { inputs: [column] }), "INVALID_INPUT", /\[1,C\]/);
  const inputs = [texts(["a", "b"]), texts(["a", "b", "c"])];
  await rejectsWith(runOp("StringConcat", { inputs }), "INVALID_INPUT", /broadcast/);
});

test("TfIdfVectorizer checks its pool", async () => {
  const good = {
    mode: "TF",
    min_gram_length: 1,
    max_gram_length: 2,
    max_skip_count: 0,
    pool_int64s: [1, 1, 2],
    ngram_counts: [0, 1],
    ngram_indexes: [0, 1],
  };
  const run = (attrs, x = i64([1, 2])) =>
    runOp("TfIdfVectorizer", { inputs: [x], attrs: { ...good, ...attrs } });
  await rejectsWith(run({ ngram_counts: [0, 2] }), "INVALID_MODEL", /does not divide/);
  await rejectsWith(run({ ngram_counts: [0, 9] }), "INVALID_MODEL", /does not divide/);
  await rejectsWith(run({ ngram_indexes: [0] }), "INVALID_MODEL", /ngram_indexes/);
  await rejectsWith(run({ ngram_indexes: [0, -1] }), "INVALID_MODEL", /negative/);
  await rejectsWith(run({ weights: [1] }), "INVALID_MODEL", /weights/);
  await rejectsWith(run({ min_gram_length: 3 }), "INVALID_MODEL", /3 to 2 tokens/);
  await rejectsWith(run({}, texts(["a"])), "INVALID_INPUT", /type string/);
});

const tokenize = (x, attrs) =>
  runOp("com.microsoft.Tokenizer", {
    inputs: [x],
    attrs: { mark: 0, mincharnum: 1, pad_value: "#", ...attrs },
  });

test("Tokenizer takes the longest match at the first start", async () => {
  const tokenexp = "ab|abcd|bcdef|é+?";
  assertTensor(await tokenize(texts(["abcdefééab"]), { tokenexp }), texts([["abcd", "éé", "ab"]]));
  const longer = { tokenexp: "ab|bcd", mincharnum: 3 };
  assertTensor(await tokenize(texts(["abcd"]), longer), texts([["bcd"]]));
});

test("Tokenizer ends on patterns that read to the end of the text from every start", async () => {
  const long = ["a".repeat(300_000)];
  const count = async (attrs) => {
    const common = { mark: 0, mincharnum: 1, pad_value: "" };
    return (await once("com.microsoft.Tokenizer", long, { ...common, ...attrs })).length;
  };
  assert.equal(await count({ tokenexp: "a*b" }), 0);
  assert.equal(await count({ tokenexp: "aa|a*b" }), 150_000);
  assert.equal(await count({ tokenexp: "a*", mincharnum: 400_000 }), 0);
});

test("Tokenizer's dot takes every character, and an empty match separates nothing", async () => {
  assertTensor(await tokenize(texts(["a\nb"]), { tokenexp: "." }), texts([["a", "\n", "b"]]));
  assertTensor(await tokenize(texts(["ab  c"]), { separators: [" *"] }), texts([["ab", "c"]]));
});

test("Tokenizer gives no marks without tokens, and no new axis without texts", async () => {
  const attrs = { separators: [" "], mark: 1 };
  assertTensor(await tokenize(texts(["", " "]), attrs), texts([], [2, 0]));
  assertTensor(await tokenize(texts([], [0]), attrs), texts([], [0]));
  assertTensor(await tokenize(texts([], [2, 0]), attrs), texts([], [2, 0]));
});

test("a class name that is never closed is ordinary characters, however often", async () => {
  assert.deepEqual(await matches(":][[:a]", [":]:", ":][", ":]b"]), [true, true, false]);
  const pattern = `[${"[:a".repeat(60_000)}]`;
  assert.deepEqual(await matches(pattern, ["[", "b"]), [true, false]);
});
