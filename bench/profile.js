// Where onnxlet's time goes on one of the benchmark's models.
import { model } from "../tools/models/index.js";
import { stop } from "../tools/setup/shell.js";
import { nodeEngine } from "./engines.js";
import { readCommandLine, SHARED_USAGE } from "./options.js";
import { table } from "./table.js";

const USAGE = `Usage: node bench/profile.js MODEL [OPTION]...

Prints the time of dist/, as it is, by operator and kernel. Each node counts with its least time
over several runs. GFLOPS are those of the direct method, so Winograd can pass the machine's peak.

  --nodes         also list every node, in order
  --seconds N     time spent on the runs, of which there are at least five (default 1)
${SHARED_USAGE}`;

/**
 * @typedef {{ name: string, op: string, kernel: string, duration: number,
 *   inputShapes: (number[] | null)[], outputShapes: (number[] | null)[] }} ProfiledNode
 */

/** @param {number[]} numbers */
const product = (numbers) => numbers.reduce((result, number) => result * number, 1);
/** @param {number[]} numbers */
const sum = (numbers) => numbers.reduce((result, number) => result + number, 0);

/** @param {ProfiledNode} node @returns {number} 0 where the shapes do not tell. */
function multiplies({ op, inputShapes, outputShapes: [output] }) {
  const [input, weights] = [inputShapes[0], inputShapes[op.startsWith("QLinear") ? 3 : 1]];
  if (!input || !output) return 0;
  if (op.includes("MatMul")) return product(output) * (input.at(-1) ?? 0);
  if (op.includes("Gemm")) return product(input) * (output.at(-1) ?? 0);
  if (!op.includes("Conv") || !weights?.length) return 0;
  return product(op.includes("Transpose") ? input : output) * product(weights.slice(1));
}

/** @param {ProfiledNode[]} nodes */
function duration(nodes) {
  return sum(nodes.map((node) => node.duration));
}

/** @param {ProfiledNode[]} nodes */
function gigaflops(nodes) {
  const counted = nodes.filter(multiplies);
  return counted.length > 0 ? (2e-6 * sum(counted.map(multiplies))) / duration(counted) : undefined;
}

/** @param {ProfiledNode[]} nodes */
function byKernel(nodes) {
  const label = (/** @type {ProfiledNode} */ { op, kernel }) => `${op} ${kernel ?? ""}`;
  const groups = [...new Set(nodes.map(label))]
    .map((name) => ({ name, group: nodes.filter((node) => label(node) === name) }))
    .sort((a, b) => duration(b.group) - duration(a.group));
  return table(
    ["operator and kernel", "nodes", "ms", "%", "GFLOPS"],
    [...groups, { name: "all", group: nodes }].map(({ name, group }) => {
      const share = (100 * duration(group)) / duration(nodes);
      return [name, String(group.length), duration(group), share, gigaflops(group)];
    }),
  );
}

/** @param {ProfiledNode[]} nodes */
function byNode(nodes) {
  const shapes = (/** @type {(number[] | null)[]} */ list) =>
    list.map((shape) => (shape ? `[${shape}]` : "-")).join(" ");
  return table(
    ["ms", "GFLOPS", "operator", "kernel", "shapes", "node"],
    nodes.map((node) => {
      const flow = `${shapes(node.inputShapes.slice(0, 2))} -> ${shapes(node.outputShapes)}`;
      return [node.duration, gigaflops([node]), node.op, node.kernel, flow, node.name];
    }),
  );
}

const { values, positionals, settings } = readCommandLine(USAGE, {
  nodes: { type: "boolean" },
  seconds: { type: "string", default: "1" },
});
const name = positionals[0] ?? stop("name a model; `npm run bench -- --help` lists them");
const { nodes, problem } = await nodeEngine(values.node)
  .run({ ...settings, kind: "profile", runtime: "onnxlet", model: name, folder: model(name) })
  .catch((error) => stop(error.message));
if (values.json) console.log(JSON.stringify(nodes, null, 2));
else console.log(`${values.nodes ? `${byNode(nodes)}\n\n` : ""}${byKernel(nodes)}`);
if (problem) stop(`the answer is wrong: ${problem}`);
