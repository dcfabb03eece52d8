// How many of a value's numbers are NaN or infinite, as a profile counts those of a node.
import type { NodeProfile } from "onnxlet";
import { elementsOf } from "./convert.js";
import { isTensor, type Value } from "./tensors.js";

export type Counts = Pick<NodeProfile, "nans" | "infinities">;

export async function countsOf(value: Value): Promise<Counts> {
  const counts = { nans: 0, infinities: 0 };
  if (!isTensor(value) || !/float|complex/.test(value.type)) return counts;
  const elements = await elementsOf(value);
  for (let i = 0; i < elements.length; i++) {
    if (!Number.isFinite(elements[i])) counts[Number.isNaN(elements[i]) ? "nans" : "infinities"]++;
  }
  return counts;
}

export const isFaulty = ({ nans, infinities }: Counts) => nans + infinities > 0;
