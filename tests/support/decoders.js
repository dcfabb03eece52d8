// One layer of a decoder, in each way to write attention with a cache.
import { filled, graph, model, node, tensor } from "./index.js";
import { library } from "./library.js";

export const [HEADS, DEPTH] = [2, 4];
export const CACHE = ["keys", "values"];
export const outputs = ["y", ...CACHE];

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

export const DECODERS = {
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
export async function open(t, nodes, type, settings) {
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
  const session = await library.InferenceSession.create(bytes, settings);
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
    return session[session.provider === "wasm" ? "runSync" : "run"](feeds, options);
  };
  return [{ keys: empty, values: empty }, step];
}
