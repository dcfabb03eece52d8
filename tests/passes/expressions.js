// Graphs as nested calls, such as Mul(x, Sigmoid(x)), and checks of what the optimizer makes of them.
import assert from "node:assert/strict";
import { f32, graph, i64, model, node, runModel, seeded, tensor } from "../support/index.js";
import { library } from "../support/library.js";

const random = seeded(1);

export const weights = (...dims) => random.floats(dims);
export const positive = (...dims) => random.floats(dims, 0.5, 1.5);

/** An input that is fed `value`. `dims` are the declared ones, in which a string is a symbol. */
export function fed(value, dims = value.dims) {
  return { value, declared: `${value.type}[${dims}]` };
}

/** A float32 input. A size that is given as a string, such as "2", is known only to a run. */
export function input(...dims) {
  const declared = dims.map((dim) => (typeof dim === "string" ? "?" : dim));
  return fed(random.floats(dims.map(Number), -2, 2), declared);
}

/**
 * Any operator, as a function of its inputs and then, if it has any, its attributes. A number is a
 * float32 constant, an array an int64 one, and null an input that is left out. The attribute
 * `outputs` makes it give a list. An attribute that is an expression is a branch.
 */
export const op = new Proxy(
  {},
  {
    get:
      (_, type) =>
      (...operands) => {
        const last = operands.at(-1);
        const hasAttrs = last?.constructor === Object && !last.call && !last.declared;
        const { outputs, ...attrs } = hasAttrs ? operands.pop() : {};
        const call = { type, operands, attrs, outputs: outputs ?? 1 };
        const results = Array.from({ length: call.outputs }, (_, index) => ({ call, index }));
        return outputs ? results : results[0];
      },
  },
);

function compile(results, opset) {
  const parts = { opset, inputs: {}, initializers: {}, nodes: [] };
  const feeds = {};
  const inputNames = new Map();
  let count = 0;

  function nameOf(operand, nodes, scope) {
    if (operand === null) return "";
    if (operand.declared) {
      if (!inputNames.has(operand)) inputNames.set(operand, `x${count++}`);
      const name = inputNames.get(operand);
      parts.inputs[name] = operand.declared;
      feeds[name] = operand.value;
      return name;
    }
    if (!operand.call) {
      const name = `c${count++}`;
      const make = typeof operand === "number" ? f32 : i64;
      parts.initializers[name] = operand.dims ? operand : make(operand);
      return name;
    }
    const { call, index } = operand;
    if (!scope.has(call)) {
      const inputs = call.operands.map((each) => nameOf(each, nodes, scope));
      const attrs = Object.entries(call.attrs).map(([key, value]) => {
        if (!value?.call) return [key, value];
        const inner = [];
        return [key, graph({ outputs: [nameOf(value, inner, new Map(scope))], nodes: inner })];
      });
      const outputs = Array.from({ length: call.outputs }, () => `v${count++}`);
      nodes.push(node(call.type, inputs, outputs, Object.fromEntries(attrs)));
      scope.set(call, outputs);
    }
    return scope.get(call)[index];
  }

  const scope = new Map();
  const outputs = [results].flat().map((result) => nameOf(result, parts.nodes, scope));
  return { bytes: model({ ...parts, outputs: [...new Set(outputs)] }), feeds };
}

/** Runs with the optimizer off and on, checks that both agree, and gives the outputs as a list. */
export async function evaluate(results, { opset, tolerance } = {}) {
  const { bytes, feeds } = compile(results, opset);
  return Object.values(await runModel(bytes, feeds, tolerance));
}

/** The operators that run, in order and without their domains. */
export async function operatorsRun(bytes, feeds) {
  const session = await library.InferenceSession.create(bytes);
  const { nodes } = await session.profile(feeds);
  await session.release();
  return nodes.map((each) => each.op.split(".").at(-1));
}

export function operatorsOf(results, { opset } = {}) {
  const { bytes, feeds } = compile(results, opset);
  return operatorsRun(bytes, feeds);
}

function intermediatesOf(results) {
  const found = new Set([results].flat());
  for (const { call } of found) {
    for (const operand of call.operands) if (operand?.call) found.add(operand);
  }
  return [...found].slice([results].flat().length);
}

function readBySubgraph(value) {
  const branch = op.Identity(value);
  return op.If(fed(tensor("bool", true)), { then_branch: branch, else_branch: branch });
}

/**
 * Checks which operators are left, and that results are as without the optimizer. They must stay so
 * when any one intermediate is also an output, or is read by a subgraph.
 */
export async function assertBecomes(results, operators, options) {
  await evaluate(results, options);
  assert.equal((await operatorsOf(results, options)).join(" "), operators);
  for (const [index, value] of intermediatesOf(results).entries()) {
    const extra = index % 2 ? [value] : [readBySubgraph(value)];
    await evaluate([results, ...extra].flat(), options);
  }
}

/** Checks that results are as without the optimizer, and that it has not made this operator. */
export async function assertLacks(results, operator, options) {
  await evaluate(results, options);
  const operators = await operatorsOf(results, options);
  assert.ok(!operators.includes(operator), `${operator} is among ${operators}`);
}
