// Files in onnxruntime's .ort format. tests/reference/make-ort.js has stored them.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { runInNewContext } from "node:vm";
import { Builder } from "flatbuffers";
import { inspect } from "onnxlet";
import { root } from "../../../tools/setup/shell.js";
import { assertCases } from "../../support/assertions.js";
import { decodeValue, OPTIMIZATION_LEVELS, outputMismatch } from "../../support/cases.js";
import { readCases } from "../../support/generated.js";
import { assertTensor, f32, model, node, rejectsWith, runOnce } from "../../support/index.js";
import { folderWith, serverWith } from "../surroundings.js";

const cases = readCases(join(root, "tests/reference/ort.jsonl"));
const fused = cases.find(({ name }) => name === "fused (extended)");
const bytes = Buffer.from(fused.model, "base64");
const [{ inputs, outputs }] = fused.dataSets;
const feeds = { x: decodeValue(inputs.x) };

test("files of each level and style give onnxruntime's answers", async () => {
  for (const graphOptimizationLevel of OPTIMIZATION_LEVELS) {
    await assertCases(cases, { graphOptimizationLevel });
  }
});

test("a file loads from a path, a URL and a Blob, whatever its name", async (t) => {
  const path = join(folderWith(t, { "m.onnx": bytes }), "m.onnx");
  for (const source of [path, `${await serverWith(t, { "/m": bytes })}/m`, new Blob([bytes])]) {
    assert.equal(outputMismatch(await runOnce(source, feeds), outputs, fused.tolerance), undefined);
  }
});

test("the static entry point reads one with nothing but the language", async () => {
  const built = (name) => readFileSync(join(root, "dist", name));
  const module = {};
  runInNewContext(`(module) => { ${built("static.cjs")} }`)(module);
  module.exports.env.wasm.module = new WebAssembly.Module(built("onnxlet-simd.wasm"));
  const { y } = await (await module.exports.InferenceSession.create(bytes)).run(feeds);
  const found = { y: { type: y.type, dims: [...y.dims], data: Float32Array.from(y.data) } };
  assert.equal(outputMismatch(found, outputs, fused.tolerance), undefined);
});

test("inspect describes the graph as onnxruntime has left it", async () => {
  const { producer, metadata, inputs, operators, opsets } = await inspect(bytes);
  assert.deepEqual([producer, metadata, opsets["ai.onnx"]], ["maker", { 作者: "名" }, 17]);
  assert.deepEqual(inputs[0].shape, ["batch", 2, 4, 4]);
  assert.ok(operators.some(({ op }) => op === "com.microsoft.FusedConv"));
});

test("an ONNX model is not taken for one by its producer's name", async () => {
  const plain = model({ inputs: { x: "float32" }, nodes: [node("Neg", "x", "y")], outputs: ["y"] });
  const named = Buffer.concat([Buffer.from("\x08\x07\x12\x09ORTModule"), plain]);
  assertTensor((await runOnce(named, { x: f32([1]) })).y, f32([-1]));
});

/** A file whose main graph `makeGraph` builds, with a function for tables and one for vectors. */
function built(version, makeGraph) {
  const builder = new Builder();
  const table = (offsets, numbers = {}) => {
    builder.startObject(13);
    for (const [field, offset] of Object.entries(offsets))
      builder.addFieldOffset(+field, offset, 0);
    for (const [field, number] of Object.entries(numbers)) builder.addFieldInt32(+field, number, 0);
    return builder.endObject();
  };
  const vector = (offsets) => {
    builder.startVector(4, offsets.length, 4);
    for (const offset of offsets) builder.addOffset(offset);
    return builder.endVector();
  };
  const graph = makeGraph(table, vector);
  builder.finish(table({ 0: builder.createString(version), 1: table({ 7: graph }) }), "ORTM");
  return builder.asUint8Array();
}

/** Graphs in `depth` levels, each of which has the next `width` times as an attribute. */
const nested = (depth, width) => (table, vector) => {
  let graph = table({});
  for (let level = 0; level < depth; level++) {
    const attributes = vector(Array(width).fill(table({ 7: graph }, { 2: 5 })));
    graph = table({ 2: vector([table({ 10: attributes })]) });
  }
  return graph;
};

test("a file that is cut short, too new, too deep or a bomb is refused with its cause", async () => {
  await rejectsWith(inspect(bytes.subarray(0, -2000)), "INVALID_MODEL", /truncated \.ort file/);
  await rejectsWith(inspect(built("7", nested(0))), "UNSUPPORTED", /version 7 of the \.ort format/);
  await rejectsWith(inspect(built("6", nested(100, 1))), "LIMIT", /nested too deeply/);
  await rejectsWith(inspect(built("6", nested(40, 2))), "LIMIT", /repeats its own parts/);
});
