// Holds the operator table against the kernels that onnxruntime registers for the CPU. Its native
// build lists them, and its web build says which of those it has.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { installPackages } from "../../../tools/setup/packages.js";
import { root } from "../../../tools/setup/shell.js";
import { cppConstant } from "../../support/cpp-source.js";
import { generated, readCases } from "../../support/generated.js";
import { library } from "../../support/library.js";

const OPEN = cppConstant("kOpen");
const script = "tests/full/registry/kernels.py";
const operators = readCases(generated("registry", script, { environment: "onnxruntime" }));
const rows = await library.env[Symbol.for("onnxlet.internals")].operatorTable();
const rowsOf = (op) => rows.filter((row) => row.op === op);

installPackages("bench");
const web = createRequire(join(root, "bench", "package.json"))("onnxruntime-web");
web.env.wasm.numThreads = 1;
web.env.logLevel = "fatal";

/** Any other complaint about the node shows that the operator is known. */
function isInWebBuild({ model }) {
  const options = { graphOptimizationLevel: "disabled", logSeverityLevel: 4 };
  return web.InferenceSession.create(Buffer.from(model, "base64"), options).then(
    (session) => session.release().then(() => true),
    (error) => !/is not a registered function|Could not find an implementation/.test(error.message),
  );
}

/** The names in the first column of the guide's table. */
function documentedAsLeft() {
  const page = readFileSync(join(root, "docs", "migration.md"), "utf8");
  const section = page
    .split(/^#+ /m)
    .find((text) => text.startsWith("Operators that are left out"));
  const cells = (section ?? "").match(/^\|[^|]*/gm) ?? [];
  return cells.join().match(/(?<=`)\w+(?=`)/g) ?? [];
}

test("the migration guide lists just those operators of onnxruntime-web that onnxlet lacks", async () => {
  const lacking = [];
  for (const operator of operators) {
    if (rowsOf(operator.op).length === 0 && (await isInWebBuild(operator))) {
      lacking.push(operator.op.replace("com.microsoft.", ""));
    }
  }
  assert.deepEqual(lacking.sort(), documentedAsLeft().sort());
});

test("every other operator has all the opsets and element types that onnxruntime has", () => {
  const shared = operators.filter(({ op }) => rowsOf(op).length > 0);
  const faults = new Set();
  for (const { op, kernels } of shared) {
    const own = rowsOf(op);
    for (const { first, last, types } of kernels) {
      for (let opset = first; opset <= Math.min(last, OPEN); opset++) {
        const row = own.find((each) => each.first <= opset && opset <= each.last);
        const missing = row ? types.filter((type) => !row.types.includes(type)) : ["a row"];
        if (missing.length > 0) faults.add(`${op}-${first} lacks ${missing.join(", ")}`);
      }
    }
  }
  assert.ok(shared.length > 250, `only ${shared.length} operators were compared`);
  assert.deepEqual([...faults], []);
});
