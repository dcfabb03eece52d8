// What a session runs on: the runtime of this thread, or that of a worker.
import type { Port } from "./descriptions.js";
import { OnnxletError } from "./error.js";
import type { Feed } from "./feeds.js";
import type { NodeProfile } from "./session-types.js";
import type { Value } from "./values.js";

/** As in wasm/bindings.cpp. */
export enum Fetch {
  Skip,
  Copy,
  Resident,
}

export interface Job {
  /** One for each input. */
  feeds: Feed[];
  /** One for each output. */
  fetches: readonly Fetch[];
  isProfiled: boolean;
}

export interface Results {
  /** One for each output, and null for those that are skipped. */
  values: Value[];
  nodes: NodeProfile[];
}

export interface Backend {
  readonly inputs: Port[];
  readonly outputs: Port[];
  /** Takes what it needs of the feeds before it returns. */
  run(job: Job, signal?: AbortSignal): Results | Promise<Results>;
  runSync(job: Job): Results;
  /** Runs that are under way fail. */
  release(): void;
}

export function releasedError(): OnnxletError {
  return new OnnxletError("RELEASED", "the session was released; create another");
}
