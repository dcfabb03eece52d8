// For this project's tests and tools, under Symbol.for("onnxlet.internals") of `env`. Not public.

import { currentEngine } from "../bridge/engine.js";
import { instanceFor } from "../bridge/instance.js";
import { ELEMENT_TYPES } from "../core/element-types.js";

const currentInstance = async (isForGpu?: boolean) => instanceFor(await currentEngine(isForGpu));
const typesIn = (set: number) =>
  ELEMENT_TYPES.filter(({ code }) => (set >>> code) & 1).map(({ name }) => name);

export const internals = {
  /** What the allocator has handed out, in the instance that a new session would use. */
  async bytesInUse(): Promise<number> {
    return (await currentInstance()).wire.bytesInUse;
  },

  /** The size of that instance's memory. */
  async memoryBytes(): Promise<number> {
    return (await currentInstance()).wire.heap.length;
  },

  /** The rows of ops/table.h. A `last` of kOpen has no end, and `traits` has the bits of Traits. */
  async operatorTable() {
    const wire = (await currentInstance()).wire.begin().call("operatorTable");
    return wire.list(() => ({
      op: wire.text(),
      first: wire.number(),
      last: wire.number(),
      types: typesIn(wire.number()),
      traits: wire.number(),
      isLowered: wire.flag(),
    }));
  },

  /** The rows of gpu/table.h. */
  async shaderTable() {
    const wire = (await currentInstance(true)).wire.begin().call("shaderTable");
    return wire.list(() => ({ op: wire.text(), types: typesIn(wire.number()) }));
  },
};
