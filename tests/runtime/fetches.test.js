// A run does only what its fetches need.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  assertTensor,
  f32,
  graph,
  i64,
  model,
  node,
  rejectsWith,
  seeded,
  tensor,
} from "../support/index.js";
import { library } from "../support/library.js";

async function sessionOf(t, parts, options) {
  const session = await library.InferenceSession.create(model(parts), options);
  t.after(() => session.release());
  return session;
}

test("each set of fetches runs just its nodes, and gives what a whole run does", async (t) => {
  const random = seeded(3);
  for (let round = 0; round < 10; round++) {
    const needs = { x: [] };
    const nodes = Array.from({ length: 14 }, (_, i) => {
      const name = `v${i}`;
      const inputs = [0, 1].map(() => random.pick(Object.keys(needs).slice(-5)));
      needs[name] = [...new Set([name, ...inputs.flatMap((input) => needs[input])])];
      return node(random.pick(["Add", "Sub"]), inputs, name);
    });
    const outputs = ["v2", "v7", "v11", "v13", "x"];
    const options = { graphOptimizationLevel: "disabled" };
    const session = await sessionOf(t, { inputs: { x: "float32[3]" }, nodes, outputs }, options);
    const feeds = { x: random.floats([3]) };
    const all = await session.run(feeds);
    for (let set = 1; set < 2 ** outputs.length; set++) {
      const fetches = outputs.filter((_, i) => (set >> i) & 1);
      const profile = await session.profile(feeds, fetches);
      const ran = new Set(profile.nodes.map(({ name }) => name));
      assert.deepEqual(ran, new Set(fetches.flatMap((name) => needs[name])));
      assert.deepEqual(Object.keys(profile.outputs), fetches);
      for (const name of fetches) assertTensor(profile.outputs[name], all[name]);
    }
  }
});

test("a Loop runs only if it is needed, and then so do the nodes whose values it reads", async (t) => {
  const body = graph({
    inputs: { i: "int64[]", going: "bool[]", sum: "float32[]" },
    nodes: [node("Identity", "going", "still"), node("Add", "sum, step", "next")],
    outputs: ["still", "next"],
  });
  const session = await sessionOf(t, {
    inputs: { trips: "int64[]", x: "float32[]" },
    initializers: { yes: tensor("bool", 1) },
    nodes: [
      node("Neg", "x", "step"),
      node("Loop", "trips, yes, x", "y", { body }),
      node("Abs", "x", "size"),
    ],
    outputs: ["y", "size", "step"],
  });
  const x = f32(-2);
  assertTensor((await session.run({ trips: i64(4), x }, ["y"])).y, f32(6));
  const endless = { trips: i64(2n ** 62n), x };
  assertTensor((await session.run(endless, { size: null })).size, f32(2));
});

test("a node that is not needed neither fails nor is blamed", async (t) => {
  const session = await sessionOf(t, {
    inputs: { x: "float32[n]", a: "float32[i]", b: "float32[j]" },
    nodes: [node("Add", "x, a", "first"), node("Add", "x, b", "second")],
    outputs: ["first", "second"],
  });
  const [x, a] = [f32([1, 2]), f32([1, 2, 3])];
  assertTensor((await session.run({ x, a, b: x }, ["second"])).second, f32([2, 4]));
  await rejectsWith(session.run({ x, a, b: a }, ["second"]), "INVALID_INPUT", /node "second"/);
  await rejectsWith(session.run({ x, a, b: x }), "INVALID_INPUT", /node "first"/);
});
