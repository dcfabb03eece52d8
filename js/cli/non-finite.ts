// Finds where a run's NaNs and infinities come from.
import { InferenceSession } from "onnxlet";
import { type Counts, countsOf, isFaulty } from "../tensor-io/counts.js";
import type { Value } from "../tensor-io/tensors.js";
import { section, status } from "./terminal.js";

type Values = Record<string, Value>;

/** An input, or a node with the model's operator. */
export interface Origin extends Counts {
  name: string;
  op?: string;
}

export interface Origins {
  firstNaN?: Origin;
  firstInfinity?: Origin;
}

export async function hasNonFinite(values: Values): Promise<boolean> {
  return (await Promise.all(Object.values(values).map(countsOf))).some(isFaulty);
}

async function profileAsWritten(model: string, provider: string, feeds: Values) {
  const options = { graphOptimizationLevel: "disabled", executionProviders: [provider] } as const;
  const session = await InferenceSession.create(model, options);
  try {
    return (await session.profile(feeds)).nodes;
  } finally {
    await session.release();
  }
}

/**
 * The optimizer makes one node of several, so the model runs again without it. The session's own
 * nodes serve if that run fails, as for want of memory, or if it is finite throughout.
 */
export async function findOrigins(
  model: string,
  session: InferenceSession,
  feeds: Values,
): Promise<Origins> {
  status("Looking for the first NaN or infinity");
  let nodes = await profileAsWritten(model, session.provider, feeds).catch(() => []);
  if (!nodes.some(isFaulty)) ({ nodes } = await session.profile(feeds));
  const places: Origin[] = [];
  for (const [name, value] of Object.entries(feeds))
    places.push({ name, ...(await countsOf(value)) });
  for (const { name, modelOp: op, nans, infinities } of nodes)
    places.push({ name, op, nans, infinities });
  return {
    firstNaN: places.find(({ nans }) => nans > 0),
    firstInfinity: places.find(({ infinities }) => infinities > 0),
  };
}

export function originLines({ firstNaN, firstInfinity }: Origins): string[] {
  const row = (what: string, count: keyof Counts, origin?: Origin) => {
    if (!origin) return [];
    const place = `${origin.op ? `${origin.op} node` : "input"} "${origin.name}"`;
    return [[`First ${what}`, `${place}, in ${origin[count]} of its values`]];
  };
  return section("Not finite", [
    ...row("NaN", "nans", firstNaN),
    ...row("infinity", "infinities", firstInfinity),
  ]);
}
