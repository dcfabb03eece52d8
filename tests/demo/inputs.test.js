// What "Your model" gives a model for which the user has no data.
import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "onnxlet";
import { model } from "../support/index.js";
import { importDemo } from "./import.js";

const { likelySizes, namedShape } = await importDemo("your-model/dimensions");
const { likelyValues } = await importDemo("your-model/likely-values");
const { makeFeeds } = await importDemo("your-model/feeds");

const portsOf = async (inputs) => (await inspect(model({ inputs, outputs: [] }))).inputs;

/** Each input as "[dims]", with any values that are chosen for it. */
async function madeUp(declared) {
  const inputs = await portsOf(declared);
  const sizes = likelySizes(inputs);
  const all = inputs.map((input) => ({
    input,
    dims: namedShape(input).map((dim) => sizes.get(dim) ?? dim),
  }));
  return all.map((each) => `[${each.dims}] ${likelyValues(each, all)}`.trim());
}

test("pictures get sides and colours, whatever their axes are called", async () => {
  for (const [declared, dims] of [
    ["float32[d.0,3,d.1,d.2]", "[1,3,224,224]"],
    ["uint8[?,?,?,3]", "[1,224,224,3]"],
    ["float32[?,?,?,?]", "[1,3,224,224]"],
    ["float32[batch,num_channels,height,width]", "[1,3,224,224]"],
    ["float32[?,1,48,?]", "[1,1,48,224]"],
    ["float32[3,?,?]", "[3,224,224]"],
  ]) {
    assert.deepEqual(await madeUp({ x: declared }), [dims], declared);
  }
});

test("a length follows its own sequence", async () => {
  const inputs = {
    text: "int64[b,?]",
    speech: "float32[b,80,?]",
    speech_lengths: "int32[b]",
    text_len: "int64[]",
    length: "int64[1]",
  };
  assert.deepEqual(await madeUp(inputs), ["[1,32]", "[1,80,512]", "[1] 512", "[] 32", "[1] 32"]);
});

test("rates, scales and the size of a picture are usable", async () => {
  const inputs = {
    image: "float32[n,3,480,?]",
    original_sizes: "int64[n,2]",
    scale_factor: "float32[n,2]",
    sample_rate: "int32[1]",
    speed: "float32[]",
  };
  const expected = ["[1,3,480,224]", "[1,2] 480,224", "[1,2] 1", "[1] 16000", "[] 1"];
  assert.deepEqual(await madeUp(inputs), expected);
});

test("a state has a batch of one, and a cache is empty", async () => {
  const inputs = { h0: "float32[2,?,64]", key: "float32[batch,4,past_length,64]" };
  assert.deepEqual(await madeUp(inputs), ["[2,1,64]", "[1,4,0,64]"]);
});

test("typed values repeat to fill their input, or are refused with the cause", async () => {
  const typed = async (type, dims, values) => {
    const [input] = await portsOf({ x: type });
    return [...(await makeFeeds([{ input, dims, values }])).get("x").data];
  };
  assert.deepEqual(await typed("float32", [2, 2], "[.5, -2]"), [0.5, -2, 0.5, -2]);
  assert.deepEqual(await typed("int64", [], "9007199254740993"), [9007199254740993n]);
  assert.deepEqual(await typed("bool", [2], "false true"), [0, 1]);
  assert.deepEqual(await typed("string", [1], "a, b"), ["a, b"]);
  await assert.rejects(typed("int64", [], "16k"), /"x" as typed: "16k" is not a number/);
  await assert.rejects(typed("int64", [], "0.5"), /0\.5, which int64 cannot hold/);
  await assert.rejects(typed("int64", [3], "1, 2"), /it has 2 values, but shape \[3\] needs 3/);
});
