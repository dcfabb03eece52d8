// Holds the operator table against the history of onnx's schemas.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { generated } from "../support/generated.js";
import { f32, graph, model, node } from "../support/index.js";
import { library } from "../support/library.js";
import { smallestNodes } from "../support/smallest-nodes.js";

const LATEST = { "": 28, "ai.onnx.ml": 5 };
// The importer turns a Constant into an initializer, and ImageDecoder is refused.
const WITHOUT_ROWS = ["Constant", "ImageDecoder"];
// Exporters wrote these before the standard had them.
const EARLY = ["LayerNormalization", "MeanVarianceNormalization", "ThresholdedRelu"];

const SAMPLES = {
  INT: 1,
  INTS: [1, 1],
  FLOAT: 1,
  FLOATS: [1, 1],
  STRING: "",
  STRINGS: [""],
  TENSOR: f32([1]),
  SPARSE_TENSOR: { type: "SPARSE_TENSOR", sparseTensor: {} },
  GRAPH: graph({ outputs: [] }),
  TYPE_PROTO: "float32",
};

const file = generated("schema-history", "tests/support/schema_history.py");
const lines = readFileSync(file, "utf8").trim().split("\n");
const histories = new Map();
for (const version of lines.map((line) => JSON.parse(line))) {
  const { op, domain } = version;
  if (domain in LATEST) histories.set(op, [...(histories.get(op) ?? []), version]);
}

/** The versions that are in force, each with its last opset. */
const versions = [...histories.values()]
  .flatMap((history) =>
    history.map((version, i) => {
      const next = history[i + 1]?.since ?? LATEST[version.domain] + 1;
      return { ...version, until: next - 1 };
    }),
  )
  .filter(({ op, deprecated }) => !deprecated && !WITHOUT_ROWS.includes(op));

const sample = ({ type, value }) => value ?? SAMPLES[type];
const names = (prefix, count) => Array.from({ length: count }, (_, i) => prefix + i);

/** The message with which the smallest node with these further attributes is refused, if it is. */
async function refusal(version, opset, further) {
  const required = Object.entries(version.attributes).filter(([, { required }]) => required);
  const smallest = { ...version, ...smallestNodes[version.op]?.(opset) };
  const attrs = {
    ...Object.fromEntries(required.map(([name, declared]) => [name, sample(declared)])),
    ...smallest.attrs,
    ...further,
  };
  const [inputs, outputs] = [names("x", smallest.inputs), names("y", smallest.outputs || 1)];
  const bytes = model({
    opset: { [version.domain]: opset },
    inputs: Object.fromEntries(inputs.map((name) => [name, "float32"])),
    nodes: [node(version.op, inputs, outputs, attrs)],
    outputs,
  });
  return library.InferenceSession.create(bytes, { graphOptimizationLevel: "disabled" }).then(
    (session) => session.release(),
    (error) => error.message,
  );
}

/** Collects what `check` finds at the first and the last opset of every version. */
async function faultsOf(check) {
  const faults = [];
  for (const version of versions) {
    for (const opset of new Set([version.since, version.until])) {
      for await (const fault of check(version, opset))
        faults.push(`${version.op}-${opset}: ${fault}`);
    }
  }
  return faults;
}

const assertNone = (faults) => assert.ok(faults.length === 0, faults.join("\n"));
const lacks = (message, name) => message?.includes(`there is no attribute "${name}"`);

test("every operator has one row at each opset from its first, and none before", async () => {
  const rows = await library.env[Symbol.for("onnxlet.internals")].operatorTable();
  const count = (op, opset) =>
    rows.filter((row) => row.op === op && row.first <= opset && opset <= row.last).length;
  const faults = [];
  for (const { op, since, until } of versions) {
    for (let opset = since; opset <= until; opset++) {
      if (count(op, opset) !== 1) faults.push(`${op}-${opset} has ${count(op, opset)} rows`);
    }
  }
  for (const [op, [{ since }]] of histories) {
    if (count(op, since - 1) > 0 && !EARLY.includes(op)) faults.push(`${op} has a row too early`);
  }
  assert.equal(histories.size, 222);
  assertNone(faults);
});

test("every operator takes each attribute of its schema", async () => {
  const faults = await faultsOf(async function* (version, opset) {
    const message = await refusal(version, opset);
    if (message) return yield message;
    // The node loads without it, so any other complaint shows that the attribute was read.
    for (const [name, declared] of Object.entries(version.attributes)) {
      if (lacks(await refusal(version, opset, { [name]: sample(declared) }), name)) yield name;
    }
  });
  assertNone(faults);
});

test("every operator refuses the attributes of its other versions, and unknown ones", async () => {
  const faults = await faultsOf(async function* (version, opset) {
    const others = histories.get(version.op).map(({ attributes }) => attributes);
    const all = Object.assign({ unheard_of: { type: "INT" } }, ...others);
    for (const [name, declared] of Object.entries(all)) {
      // Exporters wrote this hint on any node until opset 6.
      if (name in version.attributes || (name === "consumed_inputs" && opset < 6)) continue;
      const message = await refusal(version, opset, { [name]: sample(declared) });
      if (!lacks(message, name)) yield `${name}: ${message ?? "accepted"}`;
    }
  });
  assertNone(faults);
});
