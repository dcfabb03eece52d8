// Products that share a dispatch with each other, or with the nodes around them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { startCensus } from "../../../tools/webgpu/census.js";
import { ARITHMETIC, mismatch } from "../../support/compare.js";
import { model, node, seeded, tensor } from "../../support/index.js";
import { library } from "../../support/library.js";
import { runOnce } from "../../support/run.js";
import { assertModelAsOnCpu } from "../agreement.js";

const census = startCensus();
const { floats, ints } = seeded(16);
const WIDTH = 48;

/** Collects nodes and their weights. Each node is named after its output. */
function builder({ hasZeros = false, bias = "none", isFloat = false } = {}) {
  const nodes = [];
  const initializers = {};
  const add = (type, inputs, y, attrs) => nodes.push({ ...node(type, inputs, y, attrs), name: y });
  const constant = (value) => {
    const name = `w${Object.keys(initializers).length}`;
    initializers[name] = value;
    return name;
  };
  const norm = (x, y) =>
    add("SimplifiedLayerNormalization", [x, constant(floats([WIDTH], 0.5, 2))], y, {
      epsilon: 0.01,
    });
  function product(x, y, N, K = WIDTH) {
    if (isFloat) {
      const weights = constant(floats([K, N], -0.3, 0.3));
      add("MatMul", [x, weights], bias === "node" ? `${y}0` : y);
      if (bias === "node") add("Add", [`${y}0`, constant(floats([N]))], y);
      return;
    }
    const blocks = Math.ceil(K / 16);
    const inputs = [
      x,
      constant(ints("uint8", [N, blocks, 8], 0, 255)),
      constant(floats([N, blocks], -0.05, 0.05)),
      hasZeros ? constant(ints("uint8", [N, Math.ceil(blocks / 2)], 0, 255)) : "",
      "",
      bias === "input" ? constant(floats([N])) : "",
    ];
    const attrs = { K, N, bits: 4, block_size: 16, accuracy_level: 1 };
    add("com.microsoft.MatMulNBits", inputs, bias === "node" ? `${y}0` : y, attrs);
    if (bias === "node") add("Add", [`${y}0`, constant(floats([N]))], y);
  }
  const build = (inputs, outputs) => model({ nodes, initializers, inputs, outputs });
  return { add, constant, norm, product, build };
}

function layer(tokens, { hidden = 80, also = [], ...options } = {}) {
  const { add, constant, norm, product, build } = builder(options);
  const past = tokens === 1 ? 5 : 0;
  const feeds = {
    x: floats([1, tokens, WIDTH]),
    keys: floats([1, 2, past, 8]),
    values: floats([1, 2, past, 8]),
    last: tensor("int32", [past + tokens - 1]),
    total: tensor("int32", [past + tokens]),
  };
  norm("x", "n1");
  product("n1", "q", WIDTH);
  product("n1", "k", 16);
  product("n1", "v", 16);
  const tables = [constant(floats([64, 4])), constant(floats([64, 4]))];
  add(
    "com.microsoft.GroupQueryAttention",
    ["q", "k", "v", "keys", "values", "last", "total", ...tables],
    "heads, new_keys, new_values",
    { num_heads: 6, kv_num_heads: 2, do_rotary: 1 },
  );
  product("heads", "o", WIDTH);
  add("Add", "x, o", "sum");
  norm("sum", "n2");
  product("n2", "gate", hidden);
  product("n2", "up", hidden);
  add("Sigmoid", "gate", "opening");
  add("Mul", "gate, opening", "active");
  add("Mul", "active, up", "gated");
  product("gated", "down", WIDTH, hidden);
  add("Add", "down, sum", "y");
  return [build(feeds, ["y", "new_keys", "new_values", ...also]), feeds];
}

/** Checks the results, and counts the dispatches. */
async function dispatchesOf([bytes, feeds]) {
  await assertModelAsOnCpu(bytes, feeds);
  const run = () => runOnce(bytes, feeds, { executionProviders: ["webgpu"] });
  return (await census.during(run)).dispatches;
}

test("a layer takes six dispatches for a token, or seven if its gate needs one", async () => {
  for (const [count, options] of [
    [6, {}],
    [6, { hidden: 79 }],
    [7, { hasZeros: true, hidden: 79 }],
    [7, { bias: "input" }],
  ]) {
    assert.equal(await dispatchesOf(layer(1, options)), count);
    assert.equal(await dispatchesOf(layer(3, options)), count);
    assert.equal(await dispatchesOf(layer(33, options)), 9);
  }
});

test("a layer with float weights takes six dispatches for a token too", async () => {
  for (const tokens of [1, 3]) {
    assert.equal(await dispatchesOf(layer(tokens, { isFloat: true })), 6);
    assert.equal(await dispatchesOf(layer(tokens, { isFloat: true, hidden: 1100 })), 6);
  }
});

test("float layers of other forms give the CPU's results", async () => {
  for (const tokens of [1, 3, 33]) {
    for (const options of [{}, { bias: "node" }, { hidden: 79 }]) {
      const [bytes, feeds] = layer(tokens, { isFloat: true, ...options });
      await assertModelAsOnCpu(bytes, feeds);
      await assertModelAsOnCpu(bytes, feeds, { graphOptimizationLevel: "disabled" });
    }
  }
  for (const name of ["n1", "k", "o", "n2", "gate", "active", "up", "down"]) {
    assert.ok((await dispatchesOf(layer(1, { isFloat: true, also: [name] }))) > 6, name);
  }
});

test("a layer may have both zero points and biases", async () => {
  for (const tokens of [1, 33]) {
    await assertModelAsOnCpu(...layer(tokens, { hasZeros: true, bias: "input", hidden: 79 }));
  }
});

test("biases that are nodes of their own do not keep Q, K and V apart", async () => {
  const nodes = await assertModelAsOnCpu(...layer(1, { bias: "node" }));
  const products = nodes.filter(({ op }) => op.endsWith("MatMulNBits"));
  assert.deepEqual(
    products.map(({ name }) => name),
    ["q0", "o0", "gate0", "up0", "down0"],
  );
});

test("a value in between that is an output is computed", async () => {
  for (const name of ["n1", "k", "o", "n2", "up", "down"]) {
    assert.ok((await dispatchesOf(layer(1, { also: [name] }))) > 6, name);
  }
});

test("a product may be read twice, be broadcast, or be added to another", async () => {
  const { add, norm, product, build } = builder();
  const feeds = { x: floats([1, WIDTH]), z: floats([3, WIDTH]) };
  norm("x", "n");
  for (const name of ["a", "b", "c", "d"]) product("n", name, WIDTH);
  add("Add", "a, a", "twice");
  add("Add", "b, z", "broadcast");
  add("Add", "c, d", "both");
  await assertModelAsOnCpu(build(feeds, ["twice", "broadcast", "both"]), feeds);
});

test("a profile has the range of a value that was left to its reader", async (t) => {
  const { add, norm, product, build } = builder();
  const feeds = { x: floats([1, WIDTH]) };
  norm("x", "n");
  product("n", "p", WIDTH);
  add("Add", "p, x", "y");
  const profileOn = async (provider) => {
    const options = { executionProviders: [provider] };
    const session = await library.InferenceSession.create(build(feeds, ["y"]), options);
    t.after(() => session.release());
    return (await session.profile(feeds)).nodes;
  };
  const ranges = (nodes) =>
    tensor(
      "float32",
      nodes.map(({ min, max }) => [min, max]),
    );
  const nodes = await profileOn("webgpu");
  for (const { kernel } of nodes.slice(0, 2)) assert.equal(kernel, "with its reader");
  assert.ok(!mismatch(ranges(nodes), ranges(await profileOn("wasm")), ARITHMETIC));
});

test("a reader that goes to the CPU gets what was left to it", async (t) => {
  // Each of the two results is past the default limit of a binding.
  const [rows, columns] = [4100, 8192];
  const { add, norm, product, build } = builder();
  const feeds = { x: floats([rows, WIDTH]), row: floats([1, WIDTH]), z: floats([rows, 1]) };
  norm("x", "n");
  product("n", "large", columns);
  product("row", "small", columns);
  add("Add", "small, z", "sum");
  add("ReduceMax", "large", "y0");
  add("ReduceMax", "sum", "y1");
  const bytes = build(feeds, ["y0", "y1"]);
  const expected = await runOnce(bytes, feeds, { executionProviders: ["wasm"] });
  const session = await library.InferenceSession.create(bytes, { executionProviders: ["webgpu"] });
  t.after(() => session.release());
  const { outputs, nodes } = await session.profile(feeds);
  const byName = Object.fromEntries(nodes.map((entry) => [entry.name, entry]));
  for (const name of ["n", "small"]) assert.equal(byName[name].kernel, "with its reader");
  for (const name of ["large", "sum"]) assert.match(byName[name].reason, /past the GPU's limit/);
  for (const name of ["y0", "y1"]) assert.ok(!mismatch(outputs[name], expected[name], ARITHMETIC));
});
