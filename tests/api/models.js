// The small models of the API's tests.
import { external, f32, filled, graph, model, node, tensor } from "../support/index.js";

/** `twice` is x + x and `minus` is -x, for x of shape [n]. */
export const arithmetic = model({
  inputs: { x: "float32[n]" },
  nodes: [node("Add", "x, x", "twice"), node("Neg", "x", "minus")],
  outputs: { twice: "float32[n]", minus: "float32[n]" },
});

/** y = x + 0, 1, 2, ... With `place`, the weights are external data. */
export function weighted(size, place) {
  const w = filled("float32", [size]);
  const bytes = model({
    inputs: { x: "float32[1]" },
    initializers: { w: place ? external(w, place) : w },
    nodes: [node("Add", "x, w", "y")],
    outputs: ["y"],
  });
  return { bytes, data: new Uint8Array(w.data.buffer), feeds: { x: f32([0]) }, y: w };
}

/** Adds 1 to x, `trips` times. */
export const counting = model({
  inputs: { trips: "int64[]", x: "float32[]" },
  initializers: { yes: tensor("bool", 1) },
  nodes: [
    node("Loop", "trips, yes, x", "y", {
      body: graph({
        inputs: { i: "int64[]", going: "bool[]", sum: "float32[]" },
        initializers: { one: f32(1) },
        nodes: [node("Identity", "going", "still"), node("Add", "sum, one", "next")],
        outputs: ["still", "next"],
      }),
    }),
  ],
  outputs: ["y"],
});

export const FOR_EVER = 2n ** 62n;

/** `last` is the last of `size` elements that equal x, all of which are in memory at once. */
export const filling = model({
  inputs: { x: "float32[1]", size: "int64[1]" },
  initializers: { end: tensor("int64", [-1]) },
  nodes: [node("Expand", "x, size", "all"), node("Gather", "all, end", "last")],
  outputs: ["last", "all"],
});

/** Enough work of several kinds for every thread. */
export const parallel = model({
  inputs: { x: "float32[rows,1024]" },
  nodes: [node("Tanh", "x", "a"), node("Softmax", "a", "b"), node("Transpose", "b", "y")],
  outputs: ["y"],
});

const [HEADS, DEPTH] = [2, 64];

/** One layer of attention, whose cache `keys` and `values` is fed back as `past*`. */
export function decoder(type) {
  const cache = `${type}[1,${HEADS},past,${DEPTH}]`;
  const heads = { q_num_heads: HEADS, kv_num_heads: HEADS, is_causal: 1 };
  return model({
    inputs: { x: `${type}[1,length,${HEADS * DEPTH}]`, pastKeys: cache, pastValues: cache },
    nodes: [node("Attention", "x, x, x, , pastKeys, pastValues", "y, keys, values", heads)],
    outputs: ["y", "keys", "values"],
  });
}

/** Feeds for `length` more tokens, which differ with their positions. */
export function decoderFeeds(type, length, { keys, values } = {}) {
  const empty = filled(type, [1, HEADS, 0, DEPTH]);
  const past = keys?.dims[2] ?? 0;
  const x = filled(type, [1, length, HEADS * DEPTH], (i) => ((i * i + past) % 17) / 8 - 1);
  return { x, pastKeys: keys ?? empty, pastValues: values ?? empty };
}

/** y = x + the sum of `count` weights of `size` elements. `placeOf` makes them external data. */
export function layered(count, size, placeOf) {
  const data = new Float32Array(count * size);
  for (let i = 0; i < data.length; i++) data[i] = i % 251;
  const names = Array.from({ length: count }, (_, i) => `w${i}`);
  const weightAt = (i) => {
    const w = { type: "float32", dims: [size], data: data.subarray(i * size, (i + 1) * size) };
    return placeOf ? external(w, placeOf(i)) : w;
  };
  const bytes = model({
    inputs: { x: "float32[1]" },
    initializers: Object.fromEntries(names.map((name, i) => [name, weightAt(i)])),
    nodes: names.map((name, i) => node("Add", [i ? `y${i}` : "x", name], `y${i + 1}`)),
    outputs: [`y${count}`],
  });
  return { bytes, data };
}

/** y is the sum of element `at` of `count` tables, which follow each other in the file "w". */
export function tables(count, size) {
  const indices = [...Array(count).keys()];
  const tableAt = (i) =>
    external({ type: "float32", dims: [size] }, { location: "w", offset: i * size * 4 });
  return model({
    inputs: { at: "int64[1]" },
    initializers: Object.fromEntries(indices.map((i) => [`w${i}`, tableAt(i)])),
    nodes: [
      ...indices.map((i) => node("Gather", `w${i}, at`, `y${i}`)),
      node(
        "Sum",
        indices.map((i) => `y${i}`),
        "y",
      ),
    ],
    outputs: ["y"],
  });
}
