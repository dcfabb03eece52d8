// The text of docs/operators.md.
import { cppConstant, cppEnum } from "../support/cpp-source.js";
import { expectedFailures } from "./expected-failures.js";

const OPEN = cppConstant("kOpen");
const DOUBLE_AS_FLOAT = cppEnum("Traits").kDoubleAsFloat;
const DOMAINS = ["", "ai.onnx.ml", "ai.onnx.preview", "ai.onnx.preview.training", "com.microsoft"];
const TYPE_GROUPS = {
  floats: ["float16", "bfloat16", "float32", "float64"],
  signed: ["int8", "int16", "int32", "int64"],
  unsigned: ["uint8", "uint16", "uint32", "uint64"],
  float8: ["float8e4m3fn", "float8e4m3fnuz", "float8e5m2", "float8e5m2fnuz", "float8e8m0"],
  "small floats": ["float4e2m1", "float6e2m3", "float6e3m2"],
  "small integers": ["int4", "uint4", "int2", "uint2"],
  complex: ["complex64", "complex128"],
};
const ALL_TYPES = [...Object.values(TYPE_GROUPS).flat(), "bool", "string"];

const isTooNew = ({ message }) => /IR version|released onnx opset/.test(message);
const percent = (count, total) => `${((100 * count) / total).toFixed(1)}%`;

function table(header, rows) {
  const lines = [header, header.map(() => "---"), ...rows];
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function describeTypes(rows) {
  const types = new Set(rows.flatMap((row) => row.types));
  if (ALL_TYPES.every((type) => types.has(type))) return "all";
  const groups = Object.keys(TYPE_GROUPS).filter((group) =>
    TYPE_GROUPS[group].every((type) => types.has(type)),
  );
  for (const type of groups.flatMap((group) => TYPE_GROUPS[group])) types.delete(type);
  const mark = rows.some(({ traits }) => traits & DOUBLE_AS_FLOAT) ? " †" : "";
  return [...groups, ...types].join(", ") + mark;
}

function describeShader(rows, shaders) {
  const shader = shaders.find(({ op }) => op === rows[0].op);
  if (!shader) return rows.every(({ isLowered }) => isLowered) ? "as its parts" : "";
  const types = rows.flatMap((row) => row.types);
  const common = types.filter((type) => shader.types.includes(type));
  const lacking = [...new Set(types)].filter((type) => !common.includes(type));
  if (lacking.length === 0) return "yes";
  const [without, within] = [lacking, common].map((list) => describeTypes([{ types: list }]));
  return without.length < within.length ? `all but ${without}` : within;
}

function describeOpsets(rows) {
  const first = Math.min(...rows.map((row) => row.first));
  const last = Math.max(...rows.map((row) => row.last));
  return last === OPEN ? `${first}+` : `${first}–${last}`;
}

/** Each operator's cases, by name. See the page for the rule. */
function casesByOperator(cases) {
  const uses = new Map();
  for (const op of cases.flatMap((each) => each.operators)) uses.set(op, (uses.get(op) ?? 0) + 1);
  const operators = new Map(cases.map((each) => [each.name, each.operators]));
  const names = new Map();
  for (const name of operators.keys()) {
    const candidates = operators.get(name.replace(/_expanded.*/, "")) ?? operators.get(name);
    const [rarest] = candidates.toSorted((a, b) => uses.get(a) - uses.get(b));
    names.set(rarest, [...(names.get(rarest) ?? []), name]);
  }
  return names;
}

function score(names, failures) {
  if (!names) return "";
  const own = failures.filter(({ name }) => names.includes(name));
  return `${names.length - own.length}/${names.length}`;
}

function domainSections({ rows, shaders, cases, failures, peer }) {
  const caseNames = casesByOperator(cases);
  const operators = [...new Set(rows.map((row) => row.op))].sort();
  return DOMAINS.map((domain) => {
    const lines = operators.flatMap((op) => {
      const name = op.slice(op.lastIndexOf(".") + 1);
      if (op !== (domain ? `${domain}.${name}` : name)) return [];
      const own = rows.filter((row) => row.op === op);
      const names = domain === "com.microsoft" ? undefined : caseNames.get(name);
      const scores = [score(names, failures), score(names, peer.failures)];
      return [
        [name, describeOpsets(own), describeTypes(own), describeShader(own, shaders), ...scores],
      ];
    });
    const header = ["Operator", "Opsets", "Types", "WebGPU", "onnxlet", "onnxruntime-web"];
    return `## ${domain || "ai.onnx"}\n\n${table(header, lines)}`;
  });
}

/**
 * Both libraries' scores on the cases that the peer does not refuse for their version. Every figure
 * depends on the peer, so they all stand in the last column, which `coverage.js --check` skips.
 */
function commonScores({ cases, failures, peer }) {
  const tooNew = new Set(peer.failures.filter(isTooNew).map(({ name }) => name));
  const total = cases.length - tooNew.size;
  const passed = (failed) => {
    const count = total - failed.filter(({ name }) => !tooNew.has(name)).length;
    return `${count} of ${total} (${percent(count, total)})`;
  };
  return table(
    ["Library", "Passed"],
    [
      ["onnxlet", passed(failures)],
      ["onnxruntime-web", passed(peer.failures)],
    ],
  );
}

export function coveragePage(results) {
  const { cases, failures, peer } = results;
  const both = (describe) => [failures, peer.failures].map(describe);
  const isMismatch = ({ code }) => code === "MISMATCH";
  const counts = (isCounted) => both((failed) => failed.filter(isCounted).length);
  const passed = (failed) => {
    const count = cases.length - failed.length;
    return `${count} (${percent(count, cases.length)})`;
  };
  const summary = table(
    [`Of ${cases.length} cases`, "onnxlet", `onnxruntime-web ${peer.version}`],
    [
      ["Passed", ...both(passed)],
      ["Refused for an opset or IR version newer than it knows", ...counts(isTooNew)],
      ["Refused otherwise", ...counts((each) => !isTooNew(each) && !isMismatch(each))],
      ["Ran, with other values than the suite's", ...counts(isMismatch)],
    ],
  );
  const groups = Object.entries(TYPE_GROUPS).map(
    ([name, types]) => `${name} (${types.join(", ")})`,
  );
  return `# Operators

This page lists the operators that onnxlet runs, and its results on the backend suite, which is the set
of test cases that comes with the ONNX standard. \`npm run coverage\` writes the page. It runs the suite's
node, simple and PyTorch cases on onnxlet and on onnxruntime-web, through their public JavaScript APIs.

${summary}

onnxruntime-web refuses a model whose opset or IR version is newer than it knows, whatever operators
the model has. To compare like with like, these scores leave such cases out for both libraries:

${commonScores(results)}

The cases that onnxlet does not pass:

${expectedFailures.map(({ reason, names }) => `- ${reason} (${names.length} cases)`).join("\n")}

A model may import a newer opset than onnxlet knows, and then runs as if it had the newest known one.
If one of its nodes has an operator, an attribute or a type that is new, the model is refused with an
error that names it.

In the tables below:

- **Types** are those of the first input. The groups are ${groups.join("; ")}.
- **†** marks an operator that computes float64 in float32.
- **WebGPU** tells whether it has a shader, and for which of those types. An operator that onnxlet spells
  out with others runs there "as its parts" do. [A node without a shader runs on the CPU](webgpu.md#what-runs-where).
- **The last two columns** give the cases passed. A case with several operators counts once, for the
  one that is rarest in the suite. An "expanded" case, which spells an operator out with simpler ones,
  counts for the operator that it spells out. Operators that have no case in the suite are tested by
  the [sweeps](../tests/README.md#sweeps).

${domainSections(results).join("\n\n")}
`;
}
