// Where a run's time goes.
import type { InferenceSession } from "onnxlet";

const PROFILING_MS = 300;

export interface NodeTime {
  name: string;
  op: string;
  milliseconds: number;
}

/** Means over several runs: one node is often shorter than a tick of the browser's clock. */
export async function nodeTimes(
  session: InferenceSession,
  feeds: Parameters<InferenceSession["profile"]>[0],
): Promise<NodeTime[]> {
  const sums: NodeTime[] = [];
  const started = performance.now();
  let runs = 0;
  do {
    const { nodes } = await session.profile(feeds);
    for (const [at, { name, op, duration, gpuTime }] of nodes.entries()) {
      sums[at] ??= { name, op, milliseconds: 0 };
      sums[at].milliseconds += gpuTime ?? duration;
    }
    runs++;
  } while (performance.now() - started < PROFILING_MS);
  return sums.map((node) => ({ ...node, milliseconds: node.milliseconds / runs }));
}
