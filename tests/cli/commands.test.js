// inspect, bench and check, and what all commands share.
import assert from "node:assert/strict";
import { test } from "node:test";
import { weighted } from "../api/models.js";
import { folderWith } from "../api/surroundings.js";
import { f32, model, node } from "../support/index.js";
import { fails, identity, inPython, jsonFrom, succeeds } from "./surroundings.js";

const scaled = model({
  opset: 17,
  inputs: { x: "float32[batch,2]", ids: "int64[batch,?]" },
  initializers: { w: f32([2, 3]) },
  nodes: [node("Mul", "x, w", "y", {}, { name: "scale" }), node("Neg", "ids", "z")],
  outputs: { y: "float32[batch,2]", z: "int64[batch,?]" },
});

test("inspect takes a path that looks like a URL, and lists external data", (t) => {
  const { bytes } = weighted(9, { location: "w.bin" });
  const folder = folderWith(t, { "v1:m.onnx": bytes });
  const report = succeeds(folder, "inspect", "v1:m.onnx");
  assert.match(report, new RegExp(`File size +${bytes.length} B.*External data\\s+w.bin`, "s"));
});

test("every command has --help, and a mistake gives one line", (t) => {
  const folder = folderWith(t, { "page.onnx": "<!doctype html><title>Sign in</title>" });
  for (const name of ["inspect", "run", "bench", "check"]) {
    assert.match(
      succeeds(folder, name, "--help"),
      new RegExp(`^Usage: onnxlet ${name} .*--json`, "s"),
    );
    fails(folder, [name], /takes one (MODEL|DIR)/);
    fails(folder, [name, "absent"], /absent/);
  }
  assert.match(succeeds(folder, "--help"), /inspect MODEL.*check DIR/s);
  fails(folder, [], /a command is needed/);
  fails(folder, ["check", "page.onnx"], /a file is where a folder belongs/);
  fails(folder, ["convert"], /no command "convert"/);
  fails(folder, ["inspect", "page.onnx", "--jason"], /--jason/);
  assert.equal(fails(folder, ["inspect", "page.onnx", "--json"], /HTML/), "");
});

test("inspect shows inputs, outputs, opsets, size and operators", (t) => {
  const folder = folderWith(t, { "m.onnx": scaled });
  const text = succeeds(folder, "inspect", "m.onnx");
  for (const part of [/ids +int64 \[batch,\?\]/, /ai\.onnx 17/, /Mul +1/, /Weights +8 B/]) {
    assert.match(text, part);
  }
  const { fileBytes, unsupported } = jsonFrom(folder, "inspect", "m.onnx");
  assert.deepEqual([fileBytes, unsupported], [scaled.length, []]);
});

test("names from a model stay text", (t) => {
  const name = "\x1b[2J\x9b\u202e\nx";
  const nodes = [node(`my.${name}`, [name], ["y"])];
  const bytes = model({ inputs: { [name]: "sequence<float32>" }, nodes, outputs: ["y"] });
  const folder = folderWith(t, { "m.onnx": bytes });
  const shown = String.raw`\u001b[2J\u009b\u202e\u000ax`;
  const text = succeeds(folder, "inspect", "m.onnx");
  assert.ok(
    text.includes(`${shown}  sequence<float32>`) && text.includes(`Unsupported: my.${shown}`),
  );
  const json = succeeds(folder, "inspect", "m.onnx", "--json");
  assert.match(json, /^[ -~]+\n$/);
  assert.equal(JSON.parse(json).inputs[0].name, name);
  fails(folder, ["bench", "m.onnx"], /^[ -~]+\n$/);
});

test("bench makes the inputs that are not given, and reports times, memory and nodes", (t) => {
  const folder = folderWith(t, { "m.onnx": scaled, "x.json": "[[1, 2], [3, 4]]" });
  const quickly = ["bench", "m.onnx", "--runs", "5", "--seconds", "0"];
  const result = jsonFrom(folder, ...quickly, "--dim", "batch=3", "--profile");
  assert.deepEqual(result.inputs, { x: "float32 [3,2]", ids: "int64 [3,1]" });
  assert.equal(result.runs, 5);
  const { minMs, p10Ms, medianMs, p90Ms, maxMs, loadMs, firstRunMs, memory, threads } = result;
  const spread = [minMs, p10Ms, medianMs, p90Ms, maxMs];
  assert.deepEqual(
    spread,
    spread.toSorted((a, b) => a - b),
  );
  for (const figure of [loadMs, firstRunMs, memory.peakBytes, threads]) assert.ok(figure > 0);
  assert.deepEqual(result.nodes.map(({ name }) => name).sort(), ["scale", "z"]);

  assert.match(succeeds(folder, ...quickly, "-i", "x=x.json"), /Median.*ids +int64 \[2,1\]/s);
  assert.equal(jsonFrom(folder, ...quickly, "--shape", "ids=1,7").inputs.ids, "int64 [1,7]");
  fails(folder, [...quickly, "--dim", "length=3"], /the model has "batch"/);
  fails(folder, [...quickly, "--dim", "batch=-1"], /whole number/);
  fails(folder, [...quickly, "--dim", "batch=9999999999"], /limit/);
});

const SAVE = `def save(path, message):
    os.makedirs(os.path.dirname(path), exist_ok=True)
    open(path, "wb").write(message.SerializeToString())\n`;

test("check reports each output's largest error, and fails past the tolerance", (t) => {
  const folder = folderWith(t, { "model.onnx": scaled });
  fails(folder, ["check", "."], /no folder test_data_set_0/);
  inPython(
    folder,
    `${SAVE}for number, error in (2, 0), (10, 0.25):
    x, ids = np.ones((1, 2), np.float32), np.array([[2**60]])
    for file, array in dict(input_0=x, input_1=ids, output_0=np.float32([[2, 3 + error]]), output_1=-ids).items():
        save(f"test_data_set_{number}/{file}.pb", nh.from_array(array))`,
  );
  const { passed, results } = JSON.parse(fails(folder, ["check", ".", "--json"], /1 of 4 outputs/));
  assert.equal(passed, false);
  assert.deepEqual(
    results.map(({ dataSet, output, largestError }) => `${dataSet} ${output} ${largestError}`),
    [
      "test_data_set_2 y 0",
      "test_data_set_2 z 0",
      "test_data_set_10 y 0.25",
      "test_data_set_10 z 0",
    ],
  );
  assert.match(
    succeeds(folder, "check", ".", "--atol", "0.3"),
    /test_data_set_10 +y +0\.25 +passed/,
  );
});

test("check reads sequences, optionals and maps, and compares NaN", (t) => {
  const inputs = { s: "sequence<float32>", o: "optional<float32>", m: "map<int64,float32>" };
  const folder = folderWith(t, { "model.onnx": identity(inputs) });
  const write = (last) =>
    inPython(
      folder,
      `${SAVE}for side, last in ("input", np.nan), ("output", ${last}):
    items = nh.from_list([np.float32([1]), np.float32([2, last])])
    pairs = nh.from_dict({np.int64(7): np.float32(0.5)})
    for index, message in enumerate([items, nh.from_optional(np.float32([3])), pairs]):
        save(f"test_data_set_0/{side}_{index}.pb", message)`,
    );
  write("np.nan");
  assert.equal(jsonFrom(folder, "check", ".").results.length, 3);
  write("5");
  assert.match(
    fails(folder, ["check", "."], /1 of 3/),
    /in item 1, element 1 is NaN, and should be 5/,
  );
});

test("--provider says what is wrong with its name, and when WebGPU's package is missing", (t) => {
  const folder = folderWith(t, { "model.onnx": identity({ x: "float32[1]" }) });
  const bench = (...options) => ["bench", "model.onnx", "--seconds", "0", "--provider", ...options];
  assert.equal(jsonFrom(folder, ...bench("wasm")).provider, "wasm");
  fails(folder, bench("cuda"), /--provider takes wasm or webgpu, not "cuda"/);
  fails(folder, bench("webgpu", "--threads", "2"), /one thread/);
  fails(folder, bench("webgpu"), /npm install webgpu/);
});
