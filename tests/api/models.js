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
