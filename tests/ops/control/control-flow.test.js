import { test } from "node:test";
import {
  assertTensor,
  f32,
  graph,
  i64,
  node,
  rejectsWith,
  runGraph,
  runOp,
  tensor,
} from "../../support/index.js";

const yes = tensor("bool", 1);
const doubling = graph({
  inputs: { i: "int64[]", on: "bool[]", x: "float32[?]" },
  nodes: [node("Concat", "x, x", "twice", { axis: 0 })],
  outputs: { on: "bool[]", twice: "float32[?]", x: "float32[1]" },
});
const adding = graph({ inputs: ["a", "b"], nodes: [node("Add", "a, b", "c")], outputs: ["c"] });

const loop = (inputs) => runOp("Loop", { inputs, attrs: { body: doubling }, outputs: 2 });

test("a Loop that never runs passes its state on, and stacks nothing", async () => {
  for (const control of [
    [i64(0), yes],
    [i64(-1), null],
    [null, tensor("bool", 0)],
  ]) {
    const [state, stack] = await loop([...control, f32([5])]);
    assertTensor(state, f32([5]));
    assertTensor(stack, f32([], [0, 1]));
  }
});

test("Loop checks its count, its body and what it stacks", async () => {
  await rejectsWith(loop([f32(1), yes, f32([5])]), "INVALID_INPUT", /trip count/);
  await rejectsWith(loop([i64(1), yes]), "INVALID_MODEL", /body has 3 inputs/);
  await rejectsWith(loop([i64(2), yes, f32([5])]), "INVALID_INPUT", /\[2\]/);
});

test("Scan checks its inputs and axes", async () => {
  const scan = (attrs) =>
    runOp("Scan", {
      inputs: [f32([1, 2]), f32([1, 2, 3])],
      attrs: { body: adding, num_scan_inputs: 2, ...attrs },
    });
  await rejectsWith(scan({}), "INVALID_INPUT", /lengths 2 and 3/);
  await rejectsWith(scan({ scan_input_axes: [1, 0] }), "INVALID_INPUT", /axis 1/);
  await rejectsWith(scan({ num_scan_inputs: 3 }), "INVALID_MODEL", /num_scan_inputs/);
  await rejectsWith(scan({ scan_input_directions: [0, 2] }), "INVALID_MODEL", /direction 2/);
});

test("the operators on sequences check positions, types and shapes", async () => {
  const items = [f32([1]), f32([[2]])];
  const refuses = (type, inputs, message, attrs) =>
    rejectsWith(runOp(type, { inputs, attrs }), "INVALID_INPUT", message);
  await refuses("SequenceAt", [items, i64(2)], /position 2/);
  await refuses("SequenceErase", [items, i64(-3)], /position -3/);
  await refuses("SequenceInsert", [items, i64([1])], /cannot hold int64/);
  await refuses("ConcatFromSequence", [items], /cannot be joined/, { axis: 0 });
  await refuses("SplitToSequence", [f32([1, 2]), i64([1, 2])], /does not add up/);
  await refuses("SplitToSequence", [f32([1, 2]), i64(0)], /positive/);
});

test("an empty optional has no element to get", async () => {
  const empty = node("Optional", [], "none", { type: "float32" });
  const ask = (type) => runGraph({ nodes: [empty, node(type, "none", "y")], outputs: ["y"] });
  assertTensor((await ask("OptionalHasElement")).y, tensor("bool", 0));
  await rejectsWith(ask("OptionalGetElement"), "INVALID_INPUT", /empty/);
});

test("a batched Scan without steps keeps its states and both axes of its outputs", async () => {
  const body = graph({
    inputs: ["a", "b"],
    nodes: [node("Add", "a, b", "c"), node("Neg", "c", "d")],
    outputs: { c: "float32[?]", d: "float32[1]" },
  });
  const attrs = { body, num_scan_inputs: 1 };
  for (const [state, x] of [
    [f32([], [0, 1]), f32([], [0, 3, 1])],
    [f32([[7]]), f32([], [1, 0, 1])],
    [f32([], [2 ** 30, 0]), f32([], [2 ** 30, 0, 1])],
  ]) {
    const [last, y] = await runOp("Scan", {
      opset: 8,
      inputs: [null, state, x],
      attrs,
      outputs: 2,
    });
    assertTensor(last, state);
    assertTensor(y, x);
  }
});

test("beside a split, keepdims counts only if that is the scalar 1", async () => {
  const first = async (split) => {
    const inputs = [f32([[1], [2]]), split];
    return (await runOp("SplitToSequence", { inputs, attrs: { keepdims: 0 } }))[0];
  };
  assertTensor(await first(i64(1)), f32([1]));
  assertTensor(await first(i64([1, 1])), f32([[1]]));
  assertTensor(await first(i64(2)), f32([[1], [2]]));
});
