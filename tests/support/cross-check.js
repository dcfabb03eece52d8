// Holds the expected values of cases against native onnxruntime, with its optimizations off.
import { decodeValue, outputMismatch } from "./cases.js";
import { generated, readCases } from "./generated.js";

function verdict({ dataSets, tolerance }, { refusal, outputs }) {
  if (refusal) return { code: "REFUSED", message: refusal };
  for (const [index, dataSet] of dataSets.entries()) {
    const values = Object.entries(outputs[index]).map(([name, value]) => [
      name,
      decodeValue(value),
    ]);
    const message = outputMismatch(Object.fromEntries(values), dataSet.outputs, tolerance);
    if (message) return { code: "MISMATCH", message };
  }
  return { code: "AGREED" };
}

/** The cases of a generated file, each with a `code`: "AGREED", "MISMATCH" or "REFUSED". */
export function crossCheck(path) {
  const script = "tests/support/onnxruntime_answers.py";
  const answers = readCases(
    generated("onnxruntime", script, { args: [path], environment: "onnxruntime" }),
  );
  return readCases(path).map((each, index) => ({ ...each, ...verdict(each, answers[index]) }));
}
