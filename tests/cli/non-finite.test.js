// The commands name the first node that makes a NaN or an infinity.
import assert from "node:assert/strict";
import { test } from "node:test";
import { folderWith } from "../api/surroundings.js";
import { f32, model, node } from "../support/index.js";
import { fails, inPython, jsonFrom, succeeds } from "./surroundings.js";

/** The optimizer makes one node of all four. */
const chain = model({
  inputs: { x: "float32[n]" },
  initializers: { one: f32(1) },
  nodes: [
    node("Sub", "x, one", "less"),
    { ...node("Div", "x, less", "ratio"), name: "divide" },
    { ...node("Sqrt", "ratio", "root"), name: "take root" },
    node("Neg", "root", "y"),
  ],
  outputs: { y: "float32[n]" },
});
const files = {
  "model.onnx": chain,
  "bad.json": "[1, 0.5, 0.25, 2]",
  "good.json": "[2]",
  "nan.json": "[NaN, 2]",
};
const runOn = (file) => ["run", "model.onnx", "--input", file];

test("run names the model's own nodes", (t) => {
  const folder = folderWith(t, files);
  const text = succeeds(folder, ...runOn("bad.json"));
  assert.match(text, /First NaN +Sqrt node "take root", in 2 of its values/);
  assert.match(text, /First infinity +Div node "divide", in 1 of its values/);
  const { firstNaN } = jsonFrom(folder, ...runOn("bad.json"));
  assert.deepEqual(firstNaN, { name: "take root", op: "Sqrt", nans: 2, infinities: 1 });
  assert.match(
    succeeds(folder, ...runOn("nan.json")),
    /First NaN +input "x", in 1 of its values\n$/,
  );
  assert.deepEqual(Object.keys(jsonFrom(folder, ...runOn("good.json"))), ["outputs"]);
});

test("run shows a value of the graph", (t) => {
  const folder = folderWith(t, files);
  const { outputs } = jsonFrom(folder, ...runOn("good.json"), "--extra-output", "ratio");
  assert.deepEqual(outputs.ratio.data, [2]);
  fails(folder, [...runOn("good.json"), "--extra-output", "divide"], /"divide", which is no value/);
});

test("a profile and a failed check name them too", (t) => {
  const folder = folderWith(t, files);
  const args = ["bench", "model.onnx", "--input", "bad.json", "--runs", "1", "--seconds", "0"];
  assert.match(succeeds(folder, ...args, "--profile"), /First NaN +Sqrt node "take root"/);
  inPython(
    folder,
    `os.mkdir("test_data_set_0")
for side in "input", "output":
    onnx.save_tensor(nh.from_array(np.float32([0.5])), f"test_data_set_0/{side}_0.pb")`,
  );
  assert.match(
    fails(folder, ["check", "."], /not as expected/),
    /First NaN +Sqrt node "take root"/,
  );
});
