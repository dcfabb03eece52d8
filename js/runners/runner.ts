// The two steps that may happen on this thread or in a worker: a Loader takes a model's bytes, and
// gives a Runner, which runs that model.

import type { Feed } from "../api/feeds.js";
import type { NodeProfile, Provider } from "../api/session-types.js";
import type { Fetch } from "../bridge/constants.js";
import type { Port } from "../bridge/descriptions.js";
import type { Value } from "../bridge/values.js";
import { OnnxletError } from "../core/error.js";
import type { Choice } from "../gpu/adapters.js";
import type { Source } from "../load/source.js";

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

/** Inputs that have initializers, and what shows that a later load reads the same model. */
export type Defaults = [names: string[], seal: string];

export interface Runner {
  readonly provider: Provider;
  /** Whether its outputs can stay in GPU buffers. Those cannot leave a worker. */
  readonly lendsBuffers?: boolean;
  readonly inputs: Port[];
  readonly outputs: Port[];
  /** Those that it holds as constants. */
  readonly defaults: Defaults;
  /** Has the GPU compile what the first run will need. */
  warmUp(): Promise<void>;
  /** Takes what it needs of the feeds before it returns. */
  run(job: Job, signal?: AbortSignal): Results | Promise<Results>;
  runSync(job: Job): Results;
  /** Runs that are under way fail, except those that a page has only put off. */
  release(): void;
}

/** As LoadOptions in src/runtime/loader.h. */
export interface LoadSettings {
  optimize: boolean;
  int8Activations: boolean;
  dimensions: [name: string, size: number][];
  extraOutputs: readonly string[];
  /** Those that are to be inputs. */
  defaults: Defaults;
  /** Undefined for the CPU. */
  gpu?: Choice;
}

/** The bytes of a tensor. `file` is empty for the model's own. */
export interface Read {
  file: string;
  offset: number;
  length: number;
  tensor: string;
}

export interface Loader {
  /** What the reads may come to. */
  readonly storedBytes: number;
  /** Of the runtime's memory. With `isTight`, sessions first give up what they keep for later runs. */
  bytesInUse(isTight: boolean): number | Promise<number>;
  /** Works until it needs bytes, or to the end. The size of the open files bounds its cost. */
  advance(fileBytes: number): Read | undefined | Promise<Read | undefined>;
  /** Gives it the part of the last read that starts `at` bytes into the tensor. */
  fill(at: number, length: number, source: Source, offset: number): void | Promise<void>;
  finish(): Promise<Runner>;
  /** To be called once, whether it has finished or not. */
  drop(): void;
}

export function releasedError(): OnnxletError {
  return new OnnxletError("RELEASED", "the session was released; create another");
}

export function disposedError(): OnnxletError {
  return new OnnxletError("RELEASED", "the tensor was disposed, or consumed by a run");
}

export function sessionNotOnGpu(what: string): OnnxletError {
  const advice = 'give one that is on the CPU, or ask for "webgpu" alone';
  return new OnnxletError(
    "INVALID_INPUT",
    `${what} is on the GPU, and the session is not; ${advice}`,
  );
}
