// The small models of these tests. Their results are whole numbers, and so exact on any device.
import { external, filled, model, node, tensor } from "../../support/index.js";

/**
 * `y` is twice `x`, of shape [rows, width], by a product. `flipped` is the transpose of that.
 * With `place`, the weights are external data.
 */
export function doubling({ rows = "rows", width = 4, place } = {}) {
  const data = new Float32Array(width * width);
  for (let i = 0; i < width; i++) data[i * (width + 1)] = 2;
  const w = { ...tensor("float32", [0]), data, dims: [width, width] };
  const bytes = model({
    inputs: { x: `float32[${rows},${width}]` },
    initializers: { w: place ? external(w, place) : w },
    nodes: [node("MatMul", "x, w", "y"), node("Transpose", "y", "flipped")],
    outputs: ["y", "flipped"],
  });
  return { bytes, weights: data };
}

export const small = doubling().bytes;
/** Its 9 MB of weights repay the trip to a GPU. */
export const HEAVY_WIDTH = 1536;

/** A tensor that counts up from `start`, times `factor`. */
export const counted = (dims, factor = 1, start = 0) =>
  filled("float32", dims, (index) => factor * (start + index));

/** `det` comes from an operator without a shader, which takes the feed itself. */
export const mixed = model({
  inputs: { x: "float32[2,2]" },
  nodes: [node("Det", "x", "det"), node("MatMul", "x, x", "square")],
  outputs: ["det", "square"],
});
