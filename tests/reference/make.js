// Writes cases.jsonl: the candidates on which onnx.reference and onnxruntime agree.
import { writeFileSync } from "node:fs";
import { describeFailure } from "../support/cases.js";
import { crossCheck } from "../support/cross-check.js";
import { exportedCases } from "../sweeps/families.js";

const candidates = crossCheck(exportedCases("reference", "tests/reference/candidates.py"));
const lines = [];
for (const { code, message, ...candidate } of candidates) {
  if (code === "AGREED") lines.push(`${JSON.stringify(candidate)}\n`);
  else console.log(`Left out ${describeFailure({ ...candidate, code, message })}`);
}
writeFileSync(new URL("cases.jsonl", import.meta.url), lines.join(""));
console.log(`Stored ${lines.length} of ${candidates.length} cases.`);
