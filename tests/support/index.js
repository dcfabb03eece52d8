// What a test written in JavaScript imports.
export { assertTensor, rejectsWith } from "./assertions.js";
export { ARITHMETIC, DATA_MOVES, EXACT } from "./compare.js";
export { elementTypes, valuesOf } from "./element-types.js";
export { external, graph, localFunction, model, node, tensorProto } from "./model.js";
export { seeded } from "./random.js";
export { runGraph, runModel, runOnce, runOp } from "./run.js";
export { f32, filled, i64, tensor } from "./tensors.js";
