// What each case is held to: PyTorch's answer, or onnxruntime's where the exporter is at fault.
import { decodeValue, outputMismatch } from "../../support/cases.js";
import { generated, readCases } from "../../support/generated.js";
import { exporterFaults } from "./exporter-faults.js";
import { exportedFile } from "./families.js";

function agrees({ dataSets, tolerance }, { outputs }) {
  return dataSets.every((dataSet, run) => {
    const values = Object.entries(outputs[run]).map(([name, value]) => [name, decodeValue(value)]);
    return !outputMismatch(Object.fromEntries(values), dataSet.outputs, tolerance);
  });
}

/**
 * A family's cases: those that must give their outputs, and those that must be `refused`. `unused`
 * has the patterns of the exporters' faults that no case needs.
 */
export function judgedCases(family) {
  const path = exportedFile(family);
  const script = "tests/support/onnxruntime_answers.py";
  const answers = readCases(
    generated("onnxruntime", script, { args: [path], environment: "onnxruntime" }),
  );
  const faults = Object.entries(exporterFaults[family] ?? {}).flatMap(([reason, patterns]) =>
    patterns.map((pattern) => ({ reason, pattern })),
  );
  const unused = new Set(faults.map(({ pattern }) => pattern));
  const cases = [];
  const refused = [];
  for (const [index, testCase] of readCases(path).entries()) {
    const answer = answers[index];
    const fault = faults.find(({ pattern }) => pattern.test(testCase.name));
    if (!fault || (!answer.refusal && agrees(testCase, answer))) {
      cases.push(testCase);
      continue;
    }
    unused.delete(fault.pattern);
    const note = `held to onnxruntime: ${fault.reason}`;
    if (answer.refusal) {
      refused.push({ ...testCase, note });
    } else {
      const dataSets = testCase.dataSets.map(({ inputs }, run) => ({
        inputs,
        outputs: answer.outputs[run],
      }));
      cases.push({ ...testCase, note, dataSets });
    }
  }
  return { cases, refused, unused: [...unused] };
}
