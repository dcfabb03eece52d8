// Hands a run's outputs to a caller who has named some, or set tensors aside for them.

import { bytesOf } from "../core/bytes.js";
import type { NumericData } from "../core/element-types.js";
import { invalidInput, quoted } from "../core/error.js";
import { gpuFeed } from "./feeds.js";
import type { Outputs } from "./session-types.js";
import { gpuElementsOf, type Tensor } from "./tensor.js";
import { checkDims, elementType, toData } from "./tensor-data.js";

/** The outputs that a caller asks for, in their order, and the tensors set aside for them. */
export type Wanted = Map<string, Tensor | null>;

export const isOnGpu = (tensor: Tensor) => tensor.location === "gpu-buffer";

function checkFit(name: string, output: Tensor, target: Tensor): void {
  const [found, given] = [output, target].map((each) => `${each?.type} [${each?.dims}]`);
  if (found !== given) {
    throw invalidInput(`output ${quoted(name)} is ${found}, and its tensor in fetches ${given}`);
  }
}

async function deliverOnGpu(name: string, output: Tensor, target: Tensor): Promise<void> {
  try {
    checkFit(name, output, target);
    await gpuElementsOf(output)?.copyTo?.(gpuFeed(target).buffer);
  } finally {
    output?.dispose?.();
  }
}

function deliver(name: string, output: Tensor, target: Tensor): void {
  const type = elementType(target.type);
  const to = toData(type, target.data);
  checkDims(type, target.dims, to.length);
  checkFit(name, output, target);
  const from = output.data;
  if (!Array.isArray(target.data)) {
    if (to.length > 0) bytesOf(to as NumericData).set(bytesOf(from as NumericData));
  } else if (!Array.from<unknown>(from).every((item, i) => Reflect.set(target.data, i, item))) {
    throw invalidInput(`the data of the tensor for output ${quoted(name)} in fetches is frozen`);
  }
}

/** It makes no promise unless a tensor on the GPU is to be filled. */
export function deliverAll(
  wanted: Wanted,
  outputOf: (name: string) => Tensor,
): Outputs | Promise<Outputs> {
  const onGpu: Parameters<typeof deliver>[] = [];
  const entries = [...wanted].map(([name, target]) => {
    const output = outputOf(name);
    if (target && isOnGpu(target)) onGpu.push([name, output, target]);
    else if (target) deliver(name, output, target);
    return [name, target ?? output];
  });
  const outputs = Object.fromEntries(entries);
  if (onGpu.length === 0) return outputs;
  return Promise.all(onGpu.map((each) => deliverOnGpu(...each))).then(() => outputs);
}
