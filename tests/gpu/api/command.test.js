// The command line's --provider, in a project that has the package "webgpu".
import assert from "node:assert/strict";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../../../tools/setup/shell.js";
import { folderWith } from "../../api/surroundings.js";
import { inPython, onnxlet } from "../../cli/surroundings.js";
import { mixed } from "./models.js";

function projectOf(t) {
  const folder = folderWith(t, { "model.onnx": mixed, "x.json": "[[1, 2], [3, 4]]" });
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(join(root, "tools/webgpu/node_modules/webgpu"), join(folder, "node_modules/webgpu"));
  return folder;
}

/** Dawn may write warnings of its own. */
function printed(folder, ...args) {
  const { status, stdout, stderr } = onnxlet(folder, ...args, "--provider", "webgpu");
  assert.equal(status, 0, stderr);
  return stdout;
}

test("run gives the GPU's answer, and ends", (t) => {
  const { outputs } = JSON.parse(
    printed(projectOf(t), "run", "model.onnx", "-i", "x.json", "--json"),
  );
  assert.deepEqual(outputs.square.data, [7, 10, 15, 22]);
});

test("bench names the adapter, and each node's device", (t) => {
  const args = [projectOf(t), "bench", "model.onnx", "--runs", "3", "--seconds", "0", "--profile"];
  const { provider, adapter, runs, threads, nodes } = JSON.parse(printed(...args, "--json"));
  assert.deepEqual([provider, runs, threads], ["webgpu", 3, 1]);
  assert.match(adapter, /\w/);
  assert.deepEqual(nodes.map(({ device }) => device).sort(), ["wasm", "webgpu"]);
  assert.match(
    printed(...args),
    /^Provider +webgpu, on \w.*Det.*CPU: its operator has no shader/ms,
  );
});

test("check holds the GPU's answer against a folder's", (t) => {
  const folder = projectOf(t);
  inPython(
    folder,
    `os.mkdir("test_data_set_0")
x = np.float32([[1, 2], [3, 4]])
for name, value in {"input_0": x, "output_0": np.float32(-2), "output_1": x @ x}.items():
    onnx.save_tensor(nh.from_array(np.asarray(value)), f"test_data_set_0/{name}.pb")`,
  );
  const { passed, provider } = JSON.parse(printed(folder, "check", ".", "--json"));
  assert.deepEqual([passed, provider], [true, "webgpu"]);
});
