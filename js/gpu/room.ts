// WebGPU does not tell how much memory a GPU has, so the only way to know is to ask for it.

import { Usage } from "./constants.js";
import type { Gpu } from "./device.js";

/** Smaller models are uploaded about as soon as they could be tried. */
const LEAST_BYTES = 1 << 22;
const PIECES = 32;

const megabytes = (bytes: number) => `${(bytes / 1e6).toFixed(1)} MB`;

/** Throws unless the GPU can hold so many more bytes. Nothing is written, and nothing kept. */
export async function requireRoom({ device, failures, bufferBytes }: Gpu, bytes: number) {
  if (bytes < LEAST_BYTES) return;
  const count = Math.max(PIECES, Math.ceil(bytes / bufferBytes));
  const size = 4 * Math.floor(bytes / count / 4);
  const tries = Array.from({ length: count }, () =>
    failures.watch(() => device.createBuffer({ size, usage: Usage.Storage })),
  );
  for (const [buffer] of tries) buffer.destroy();
  const outcomes = await Promise.allSettled(tries.map(([, checked]) => checked));
  // The memory is free again only once the GPU has come by.
  await device.queue.onSubmittedWorkDone().catch(() => {});
  const refusals = outcomes.filter((outcome) => outcome.status === "rejected");
  if (refusals.length === 0) return;
  const room = megabytes(size * (count - refusals.length));
  const cause = `the model's weights take ${megabytes(bytes)}, and the GPU has room for ${room}`;
  throw failures.of(
    refusals[0].reason,
    `${cause}; release other sessions, or use a smaller format`,
  );
}
