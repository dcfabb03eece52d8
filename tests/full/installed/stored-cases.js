import { readCases, readValues } from "../../../tools/models/cases.js";
import { folderReader, model } from "../../../tools/models/index.js";

/** A real model's folder, the inputs of its cases as JSON, and native onnxruntime's outputs. */
export async function storedCases(name) {
  const folder = model(name);
  const read = folderReader(folder);
  const cases = await readCases(read);
  const valuesOf = (side) => Promise.all(cases.map((each) => readValues(read, each[side])));
  const plain = (key, value) => (key === "data" ? Array.from(value, Number) : value);
  const inputs = JSON.parse(JSON.stringify(await valuesOf("inputs"), plain));
  return { folder, inputs, outputs: await valuesOf("outputs") };
}
