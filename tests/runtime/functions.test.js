// Model-local functions.
import { test } from "node:test";
import {
  assertTensor,
  f32,
  graph,
  localFunction,
  node,
  rejectsWith,
  runGraph,
  tensor,
} from "../support/index.js";

const x = f32([-2, 4]);
const run = async (functions, nodes, inputs = { x }) =>
  (await runGraph({ functions, nodes, inputs, outputs: ["y"] })).y;
const unary = (name, nodes, more) =>
  localFunction(name, { inputs: ["x"], outputs: ["y"], nodes, ...more });
const reference = (name) => ({ type: "FLOAT", refAttrName: name });

test("an attribute comes from the call, the function's default, or the operator's", async () => {
  const leaky = (name, slope) =>
    unary(name, [node("LeakyRelu", "x", "y", { alpha: reference("slope") })], { attrs: { slope } });
  const functions = [leaky("my.Half", 0.5), leaky("my.Plain", null)];
  const call = (...args) => run(functions, [node(args[0], "x", "y", args[1])]);
  assertTensor(await call("my.Half", { slope: 0.25 }), f32([-0.5, 4]));
  assertTensor(await call("my.Half"), f32([-1, 4]));
  assertTensor(await call("my.Plain"), f32([-0.02, 4]));
});

test("each call has names of its own", async () => {
  const functions = [
    unary("my.Twice", [node("Identity", "x", "t"), node("Add", "t, t", "y")]),
    unary("my.Four", [node("my.Twice", "x", "t"), node("my.Twice", "t", "y")]),
  ];
  const nodes = [node("my.Four", "x", "t"), node("my.Twice", "t", "y")];
  assertTensor(await run(functions, nodes), f32([-16, 32]));
});

test("a call picks its overload", async () => {
  const functions = ["Neg", "Abs"].map((op) =>
    unary("my.F", [node(op, "x", "y")], { overload: op }),
  );
  assertTensor(
    await run(functions, [node("my.F", "x", "y", {}, { overload: "Abs" })]),
    f32([2, 4]),
  );
});

test("an input that a call leaves out is left out in the body", async () => {
  const body = { inputs: ["x", "low"], outputs: ["y"], nodes: [node("Clip", "x, low", "y")] };
  assertTensor(await run([localFunction("my.Clip", body)], [node("my.Clip", "x", "y")]), x);
});

test("a subgraph in a function sees the function's inputs and attributes", async () => {
  const branch = (only) => graph({ nodes: [only], outputs: ["z"] });
  const then_branch = branch(node("LeakyRelu", "v", "z", { alpha: reference("slope") }));
  const choice = node("If", "c", "w", { then_branch, else_branch: branch(node("Neg", "v", "z")) });
  const body = { inputs: ["c", "v"], outputs: ["w"], nodes: [choice], attrs: { slope: null } };
  const nodes = [node("my.Choose", "yes, x", "y", { slope: 0.5 })];
  const inputs = { yes: tensor("bool", 1), x };
  assertTensor(await run([localFunction("my.Choose", body)], nodes, inputs), f32([-1, 4]));
});

test("functions that call each other are refused", () => {
  const functions = [
    unary("my.A", [node("my.B", "x", "y")]),
    unary("my.B", [node("my.A", "x", "y")]),
  ];
  return rejectsWith(run(functions, [node("my.A", "x", "y")]), "INVALID_MODEL", /"A" calls itself/);
});
