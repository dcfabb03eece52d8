// Makes room in the runtime's memory for a model's weights, before any is downloaded or read.
import { OnnxletError } from "../core/error.js";
import { host } from "../hosts/host.js";
import type { Loader } from "../runners/runner.js";

export const MEMORY_BYTES = 2 ** 32;
/** Below this, forgotten sessions are not worth a wait. */
const WAIT_BYTES = 2 ** 28;
/** Above this, they are worth a collection. */
const COLLECT_BYTES = 2 ** 30;
/** An engine reports what it has collected in tasks of their own, one for each registry. */
const TURNS = 4;

/** An engine collects when it is asked for a huge buffer, whether it can map that or not. */
function invokeCollector(): void {
  try {
    new ArrayBuffer(2 ** 33);
  } catch {
    // It has collected before giving up.
  }
}

/**
 * The collector does not see what a forgotten session holds, and frees it only between tasks, of
 * which a loop of awaits has none. Weights that go to the GPU need not fit.
 */
export async function makeRoom(loader: Loader, isForGpu: boolean): Promise<void> {
  const needed = loader.storedBytes;
  let used = await loader.bytesInUse(false);
  if (used > WAIT_BYTES) {
    // The caller's last session may be held until the present task ends.
    await host.pause();
    if (used + needed > COLLECT_BYTES) invokeCollector();
    for (let turn = 0; turn < TURNS; turn++) await host.pause();
  }
  if (isForGpu || used + needed <= MEMORY_BYTES) return;
  used = await loader.bytesInUse(true);
  if (used + needed <= MEMORY_BYTES) return;
  throw new OnnxletError(
    "OUT_OF_MEMORY",
    `WebAssembly has at most 4 GB, and ${Math.ceil(used / 2 ** 20)} MB are in use; ` +
      "release other sessions, or use a smaller or quantized model",
  );
}
