// In Node, some libraries look at the class of every feed's `cpuData` before a run, to find
// Float16Arrays; transformers.js 4 is one. Real arrays would take a copy of the whole cache for each
// token. So once a caller has done that, the `cpuData` of a kept output is a stand-in, which copies
// the elements out when anything but its class is asked for.
import type { Host } from "../hosts/host.js";
import { keptOf, Tensor } from "./tensor.js";
import { elementType } from "./tensor-data.js";

const probed = new WeakSet<object>();
let hasProbes = false;

function standIn(tensor: Tensor): object {
  // For float16 it claims neither class, since the caller would then swap one for the other.
  const { prototype } =
    tensor.type === "float16" ? Object.getPrototypeOf(Uint16Array) : elementType(tensor.type).array;
  return new Proxy(Object.create(prototype), {
    get(_, key) {
      const member = Reflect.get(tensor.data, key);
      return typeof member === "function" && key !== "constructor"
        ? member.bind(tensor.data)
        : member;
    },
    set: (_, key, value) => Reflect.set(tensor.data, key, value),
    has: (_, key) => Reflect.has(tensor.data, key),
    ownKeys: () => Reflect.ownKeys(tensor.data),
    getOwnPropertyDescriptor: (_, key) => Reflect.getOwnPropertyDescriptor(tensor.data, key),
  });
}

export const probes: Host["probes"] = {
  answer(tensor) {
    hasProbes = true;
    probed.add(tensor);
    const kept = keptOf(tensor);
    return kept?.isProbed && kept.resident() ? standIn(tensor) : undefined;
  },

  coverAll(feeds) {
    if (!hasProbes) return undefined;
    hasProbes = false;
    // Descriptors, so that no getter of the caller's runs twice. Other classes do not tell.
    const values = Object.values(Object.getOwnPropertyDescriptors(feeds)).map(({ value }) => value);
    const tensors = values.filter((value) => value instanceof Tensor);
    return tensors.length > 0 ? tensors.every((tensor) => probed.has(tensor)) : undefined;
  },
};
