import { localFunction, node } from "../support/index.js";

/**
 * Functions of which each calls the one before it `width` times, and a node from x to y that calls
 * the last. The first has `width` times the nodes that `leaf` makes from two names.
 */
export function callTree(depth, width, leaf = (from, to) => node("Neg", from, to)) {
  const functions = Array.from({ length: depth }, (_, level) => {
    const step = level === 0 ? leaf : (from, to) => node(`my.F${level - 1}`, from, to);
    const nodes = Array.from({ length: width }, (_, i) => step(`v${i}`, `v${i + 1}`)).flat();
    return localFunction(`my.F${level}`, { inputs: ["v0"], outputs: [`v${width}`], nodes });
  });
  return { functions, nodes: [node(`my.F${depth - 1}`, "x", "y")] };
}
