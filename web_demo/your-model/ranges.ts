// The numbers that each node gives, and where NaNs and infinities begin.
import type { NodeProfile } from "onnxlet";
import { type Counts, countsOf, isFaulty } from "../../js/tensor-io/counts.ts";
import type { Value } from "../../js/tensor-io/tensors.ts";

export type Range = Pick<NodeProfile, "name" | "modelOp" | "min" | "max" | "nans" | "infinities">;

export interface Ranges {
  /** In the order in which they first ran. */
  nodes: Range[];
  /** Whether they are the model's own, and not the optimizer's. */
  isAsWritten: boolean;
  /** An input or a node, in words. */
  firstNaN?: string;
  firstInfinity?: string;
}

/** A node in a loop runs many times. */
function merged(runs: Range[]): Range[] {
  const sums = new Map<string, Range>();
  for (const { name, modelOp, min, max, nans, infinities } of runs) {
    const key = `${modelOp} ${name}`;
    const sum = sums.get(key) ?? { name, modelOp, min, max, nans: 0, infinities: 0 };
    if (min < sum.min || Number.isNaN(sum.min)) sum.min = min;
    if (max > sum.max || Number.isNaN(sum.max)) sum.max = max;
    sum.nans += nans;
    sum.infinities += infinities;
    sums.set(key, sum);
  }
  return [...sums.values()];
}

async function inputWith(feeds: Map<string, Value>, count: keyof Counts) {
  for (const [name, value] of feeds) {
    if ((await countsOf(value))[count] > 0) return `the input "${name}"`;
  }
}

/**
 * @param profileAsWritten Profiles the model without the optimizer, which makes one node of several.
 * The `optimized` nodes serve if that fails, as for want of memory, or finds nothing.
 */
export async function rangesOf(
  optimized: Range[],
  feeds: Map<string, Value>,
  profileAsWritten: () => Promise<Range[]>,
): Promise<Ranges> {
  const written = optimized.some(isFaulty) ? await profileAsWritten().catch(() => []) : [];
  const isAsWritten = written.some(isFaulty);
  const nodes = isAsWritten ? written : optimized;
  const first = async (count: keyof Counts) => {
    const node = nodes.find((each) => each[count] > 0);
    return (await inputWith(feeds, count)) ?? (node && `the ${node.modelOp} node "${node.name}"`);
  };
  return {
    nodes: merged(nodes),
    isAsWritten,
    firstNaN: await first("nans"),
    firstInfinity: await first("infinities"),
  };
}
