// A cache that stays in the runtime must give what one that goes through JavaScript gives.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertTensor, EXACT, filled, graph, model, node, tensor } from "../../support/index.js";
import { library } from "../../support/library.js";

const [HEADS, DEPTH] = [2, 4];
const CACHE = ["keys", "values"];
const outputs = ["y", ...CACHE];

const standard = (names) => [
  node("Attention", "x, x, x, , pastKeys, pastValues", names, {
    q_num_heads: HEADS,
    kv_num_heads: HEADS,
    is_causal: 1,
  }),
];
const branch = (suffix) => {
  const names = outputs.map((name) => name + suffix);
  return graph({ nodes: standard(names), outputs: names });
};
const split = { perm: [0, 2, 1, 3] };

const DECODERS = {
  Attention: standard(outputs),
  GroupQueryAttention: [
    node(
      "com.microsoft.GroupQueryAttention",
      "x, x, x, pastKeys, pastValues, last, total",
      outputs,
      {
        num_heads: HEADS,
        kv_num_heads: HEADS,
      },
    ),
  ],
  MultiHeadAttention: [
    node("com.microsoft.MultiHeadAttention", "x, x, x, , , , pastKeys, pastValues", outputs, {
      num_heads: HEADS,
      unidirectional: 1,
    }),
  ],
  "attention within If": [
    node("If", "hasPast", outputs, { then_branch: branch("1"), else_branch: branch("2") }),
  ],
  "Concat, MatMul and Softmax": [
    node("Reshape", "x, headShape", "tokens"),
    node("Transpose", "tokens", "heads", split),
    node("Concat", "pastKeys, heads", "keys", { axis: 2 }),
    node("Concat", "pastValues, heads", "values", { axis: -2 }),
    node("Transpose", "keys", "columns", { perm: [0, 1, 3, 2] }),
    node("MatMul", "heads, columns", "scores"),
    node("Softmax", "scores", "weights"),
    node("MatMul", "weights, values", "y"),
  ],
};

/** Gives the first state, and a function from a state and some tokens to the next. */
async function open(t, nodes, type) {
  const cache = `${type}[2,${HEADS},past,${DEPTH}]`;
  const bytes = model({
    nodes,
    inputs: {
      x: `${type}[2,length,${HEADS * DEPTH}]`,
      pastKeys: cache,
      pastValues: cache,
      last: "int32[2]",
      total: "int32[]",
      hasPast: "bool[]",
    },
    initializers: { headShape: tensor("int64", [0, 0, HEADS, DEPTH]) },
    outputs,
  });
  const session = await library.InferenceSession.create(bytes);
  t.after(() => session.release());
  const empty = filled(type, [2, HEADS, 0, DEPTH]);
  const eighths = filled(type, [17], (i) => i / 8 - 1).data;
  const step = ({ keys, values }, length, seed, options) => {
    const total = keys.dims[2] + length;
    const element = (_, i) => eighths[(i * i + seed) % eighths.length];
    const data = eighths.constructor.from({ length: 2 * length * HEADS * DEPTH }, element);
    const feeds = {
      x: new library.Tensor(type, data, [2, length, HEADS * DEPTH]),
      pastKeys: keys,
      pastValues: values,
      last: tensor("int32", [total - 1, total - 1]),
      total: tensor("int32", total),
      hasPast: tensor("bool", Number(total > length)),
    };
    return session.runSync(feeds, options);
  };
  return [{ keys: empty, values: empty }, step];
}

function assertSame(actual, expected, names = outputs) {
  for (const name of names) assertTensor(actual[name], expected[name], EXACT);
}

for (const [name, nodes] of Object.entries(DECODERS)) {
  for (const type of ["float32", "float16"]) {
    test(`${name} generates the same in ${type} with a resident cache`, async (t) => {
      const [start, step] = await open(t, nodes, type);
      let [plain, resident] = [start, start];
      // This outgrows the first reserves.
      for (const [seed, length] of [5, ...Array(40).fill(1), 30, 1].entries()) {
        plain = step(plain, length, seed);
        resident = step(resident, length, seed, { resident: CACHE });
        assertSame(resident, plain, ["y"]);
      }
      assertSame(resident, plain);
    });
  }

  test(`${name} holds the rows that resident caches share just once`, async (t) => {
    const [, step] = await open(t, nodes, "float32");
    const past = filled("float32", [2, HEADS, 16384, DEPTH], () => 0);
    const states = [{ keys: past, values: past }];
    const grow = (count) => {
      for (let i = 0; i < count; i++) states.push(step(states.at(-1), 1, i, { resident: CACHE }));
      return process.memoryUsage.rss();
    };
    const before = grow(3);
    const copies = (grow(60) - before) / (2 * past.data.byteLength);
    assert.ok(copies < 20, `60 more tokens took the memory of ${copies} caches`);
  });

  test(`${name} continues one resident cache in two ways`, async (t) => {
    const [start, step] = await open(t, nodes, "float32");
    const fork = (options) => {
      const trunk = step(step(start, 3, 0, options), 1, 1, options);
      const twigs = [2, 3].map((seed) => step(trunk, 1, seed, options));
      return [trunk, ...twigs, ...twigs.map((twig) => step(twig, 1, 4, options))];
    };
    const plain = fork({});
    for (const [i, state] of fork({ resident: CACHE }).entries()) assertSame(state, plain[i]);
  });
}
