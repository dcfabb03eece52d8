import assert from "node:assert/strict";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Tensor } from "onnxlet";
import { filling } from "../api/models.js";
import { folderWith } from "../api/surroundings.js";
import { model, node } from "../support/index.js";
import { fails, identity, inPython, jsonFrom, succeeds } from "./surroundings.js";

/** Runs one model that has an input of `type` for each file. */
function runOn(folder, type, files) {
  const inputs = Object.fromEntries(files.map((file) => [file, type]));
  writeFileSync(join(folder, "model.onnx"), identity(inputs));
  const args = files.flatMap((file) => ["--input", `${file}=${file}`]);
  return Object.values(jsonFrom(folder, "run", "model.onnx", ...args).outputs);
}

test("a tensor is the same however it was saved", (t) => {
  const folder = folderWith(t, {
    "windows.json": "\ufeff[[[0, 1, 2],\r\n [3, 4, 5]],\r\n [[6, 7, 8], [9, 10, 1.1e1]]]\r\n",
    "flat.JSON": '{ "dims": [2, 2, 3], "data": [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11.0] }',
  });
  inPython(
    folder,
    `x = np.arange(12).reshape(2, 2, 3)
for name, kind in dict(single="<f4", double="<f8", half="<f2", big=">f8", long="<i8").items():
    np.save(name, x.astype(kind))
np.save("fortran", np.asfortranarray(x.astype(np.float64)))
with open("version3.npy", "wb") as file: np.lib.format.write_array(file, x, version=(3, 0))
onnx.save_tensor(nh.from_array(x.astype(np.float32)), "raw.pb")
onnx.save_tensor(onnx.helper.make_tensor("t", onnx.TensorProto.INT32, x.shape, x.flat), "typed.pb")`,
  );
  const files = readdirSync(folder);
  for (const type of ["float32", "int64", "float16"]) {
    const expected = { type, dims: [2, 2, 3], data: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11] };
    assert.deepEqual(runOn(folder, `${type}[2,2,3]`, files), Array(11).fill(expected));
  }
});

test("what it writes, NumPy, onnx and JSON read back exactly", (t) => {
  const arrays = `arrays = dict(
    float32=np.array([[0.1, -0.0], [np.nan, -np.inf]], np.float32), float16=np.array(1.5, np.float16),
    int64=np.array([2**63 - 1, -2**53 - 1]), uint8=np.zeros((0, 3), np.uint8),
    bool=np.array([True, False]), string=np.array(["", "größe 🎉", "NaN"]))\n`;
  const types = ["float32", "float16", "int64", "uint8", "bool", "string"];
  const inputs = { float32: "[2,2]", float16: "[]", uint8: "[0,3]" };
  const declared = Object.fromEntries(types.map((type) => [type, type + (inputs[type] ?? "[?]")]));
  const folder = folderWith(t, { "model.onnx": identity(declared) });
  inPython(folder, `${arrays}for name, array in arrays.items(): np.save(name + ".out", array)`);
  // Each format is read from what the one before it wrote.
  let from = ["", "npy"];
  for (const format of ["json", "pb", "npy"]) {
    const args = types.flatMap((type) => ["-i", `${type}=${from[0]}${type}.out.${from[1]}`]);
    succeeds(folder, "run", "model.onnx", ...args, "--output-dir", format, "--format", format);
    from = [`${format}/`, format];
  }
  const printed = inPython(
    folder,
    `${arrays}for name, array in arrays.items():
    stored = json.load(open(f"json/{name}.out.json"))
    for found in (np.load(f"npy/{name}.out.npy"),
                  nh.to_array(onnx.load_tensor(f"pb/{name}.out.pb")).astype(array.dtype),
                  np.array(stored["data"], array.dtype).reshape(stored["dims"])):
        print(repr(found) == repr(array), end=" ")`,
  );
  assert.equal(printed, "True ".repeat(18));
});

test("JSON may have Python's NaN and Infinity", (t) => {
  const folder = folderWith(t, { "x.json": "[NaN, -Infinity, 0.12345678901234567]" });
  const [{ data }] = runOn(folder, "float64[3]", ["x.json"]);
  assert.deepEqual(data, ["NaN", "-Infinity", 0.12345678901234566]);
});

test("JSON.stringify of a tensor is read, whichever library's it is", (t) => {
  const digits = (_, value) => (typeof value === "bigint" ? String(value) : value);
  const numbers = [1, 2, 3, 0];
  const theirs = { cpuData: Int32Array.from(numbers), type: "int32", dims: [2, 2], size: 4 };
  const tensors = {
    ours: new Tensor("float32", numbers, [2, 2]),
    long: new Tensor("int64", numbers, [2, 2]),
    buffer: new Tensor("uint8", Buffer.from(numbers), [2, 2]),
    bits: new Tensor("bfloat16", Uint16Array.of(0x3f80, 0x4000, 0x4040, 0), [2, 2]),
    packed: new Tensor("int4", Uint8Array.of(0x21, 0x03), [2, 2]),
    theirs,
    wrapped: { ort_tensor: theirs },
  };
  const files = Object.entries(tensors).map(([name, x]) => [
    `${name}.json`,
    JSON.stringify(x, digits),
  ]);
  const folder = folderWith(t, Object.fromEntries(files));
  const expected = { type: "float32", dims: [2, 2], data: numbers };
  assert.deepEqual(runOn(folder, "float32[2,2]", readdirSync(folder)), Array(7).fill(expected));
});

test("an output that is too large for JSON is refused, with the advice to use .npy", (t) => {
  const folder = folderWith(t, { "m.onnx": filling, "x.json": "[0.1]", "size.json": "[3e7]" });
  const args = ["run", "m.onnx", "-i", "x=x.json", "-i", "size=size.json"];
  fails(folder, [...args, "--json"], /--output.*about 572 MB as JSON.*\.npy/);
  fails(folder, [...args, "-o", "all=all.json"], /"all".*about 572 MB as JSON.*\.npy/);
});

test("a bad tensor file is named with its cause", (t) => {
  const folder = folderWith(t, {
    "model.onnx": identity({ ids: "int32[?]" }),
    "fraction.json": "[1, 2.5]",
    "large.json": "[2147483648]",
    "ragged.json": "[[1], [2, 3]]",
    "null.json": "[1, null]",
    "broken.json": "[1, 2",
    "other.json": '{ "x": [1, 2] }',
    "keyed.json": '{ "data": { "0": 1, "2": 2 } }',
    "halves.json": '{ "type": "float16", "data": { "0": 15360 } }',
    "wide.json": Buffer.from("\ufeff[1]", "utf16le"),
    "empty.npy": "",
    "text.pb": "<html>",
  });
  inPython(
    folder,
    `np.save("nan", [np.nan]); np.save("objects", np.array([{}])); np.save("matrix", [[1]])
np.savez(open("archive.npy", "wb"), x=[1]); np.save("short", [1, 2]); os.truncate("short.npy", 140)`,
  );
  for (const [file, cause] of Object.entries({
    "fraction.json": /fraction\.json: element 1 is 2\.5, which int32 cannot hold/,
    "large.json": /2147483648, which int32 cannot hold/,
    "nan.npy": /NaN, which int32 cannot hold/,
    "ragged.json": /differ in length/,
    "null.json": /element 1 is null/,
    "broken.json": /not valid JSON/,
    "other.json": /without "data"; give nested lists, .*"dims".* or JSON.stringify of a tensor/,
    "keyed.json": /no list or typed array; give nested lists/,
    "halves.json": /may be numbers or their bits/,
    "wide.json": /not UTF-8/,
    "empty.npy": /is empty/,
    "objects.npy": /holds objects/,
    "archive.npy": /zip archive/,
    "short.npy": /12 bytes of data, but int64 \[2\] needs 16/,
    "text.pb": /no protobuf message|no ONNX tensor/,
    "absent.npy": /absent\.npy: it does not exist/,
    "x.csv": /must end in \.npy, \.pb or \.json/,
    "matrix.npy": /"ids" has shape \[1,1\]/,
  })) {
    fails(folder, ["run", "model.onnx", "--input", `ids=${file}`], cause);
  }
  fails(folder, ["run", "model.onnx"], /input "ids" \(int32 \[\?\]\) is missing/);
  fails(folder, ["run", "model.onnx", "--input", "idz=nan.npy"], /the model has "ids"/);
});

test("outputs are shown, or go to the files that are named for them", (t) => {
  const folder = folderWith(t, { "m.onnx": identity({ x: "float32[?]" }), "x.json": "[0.1, 2]" });
  assert.equal(succeeds(folder, "run", "m.onnx", "-i", "x.json"), "x.out  float32 [2]  0.1, 2\n");
  const { outputs } = jsonFrom(folder, "run", "m.onnx", "-i", "x.json", "-o", "new/y.pb");
  assert.deepEqual(outputs, { "x.out": { type: "float32", dims: [2], file: "new/y.pb" } });
  assert.deepEqual(readdirSync(join(folder, "new")), ["y.pb"]);
});

test("an output's name cannot take its file out of the folder, or replace another's", (t) => {
  const outputs = ["../a", "/b", "_b", "_B"];
  const nodes = outputs.map((name) => node("Neg", ["x"], [name]));
  const bytes = model({ inputs: { x: "float32[]" }, nodes, outputs });
  const folder = folderWith(t, { "m.onnx": bytes, "x.json": "1" });
  succeeds(folder, "run", "m.onnx", "-i", "x.json", "--output-dir", "out");
  const written = readdirSync(join(folder, "out")).sort();
  assert.deepEqual(written, ["_._a.npy", "_B-3.npy", "_b-2.npy", "_b.npy"]);
});
