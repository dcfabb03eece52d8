// Holds the expected values of cases against native onnxruntime, with its optimizations off.
import { decodeValue, outputMismatch } from "./cases.js";
import { generated, readCases } from "./generated.js";

function verdict({ dataSets, tolerance, onnxruntimeFault }, { refusal, outputs }) {
  if (refusal) return { code: "REFUSED", message: refusal };
  for (const [index, dataSet] of dataSets.entries()) {
    const values = Object.entries(outputs[index]).map(([name, value]) => [
      name,
      decodeValue(value),
    ]);
    const message = outputMismatch(Object.fromEntries(values), dataSet.outputs, tolerance);
    if (message) return { code: onnxruntimeFault ? "EXCUSED" : "MISMATCH", message };
  }
  return { code: "AGREED" };
}

/** The excuses that none of the cases needed, though onnxruntime ran some that have them. */
export function needlessExcuses(verdicts) {
  const excuses = (code) =>
    verdicts.flatMap((each) => (each.code === code ? each.onnxruntimeFault : []));
  const needed = new Set(excuses("EXCUSED"));
  return [...new Set(excuses("AGREED"))].filter((excuse) => excuse && !needed.has(excuse));
}

/**
 * The cases of a generated file, each with a `code`: "AGREED", "MISMATCH", "REFUSED", or "EXCUSED"
 * for a mismatch that the case puts down to a fault of onnxruntime.
 */
export function crossCheck(path) {
  const script = "tests/support/onnxruntime_answers.py";
  const answers = readCases(
    generated("onnxruntime", script, { args: [path], environment: "onnxruntime" }),
  );
  return readCases(path).map((each, index) => ({ ...each, ...verdict(each, answers[index]) }));
}
