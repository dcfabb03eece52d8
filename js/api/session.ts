// The objects that callers hold. They have no private fields and never change, so they work behind
// a Proxy, as a prototype, copied or frozen.
import { metadataOf } from "../bridge/descriptions.js";
import { asyncDispose, dispose } from "../core/dispose.js";
import { invalidInput } from "../core/error.js";
import { inspect, load } from "../load/load.js";
import { createArguments } from "../load/options.js";
import { Runner } from "./session-core.js";
import type {
  Feeds,
  Fetches,
  InspectOptions,
  ModelInfo,
  ModelSource,
  Outputs,
  Profile,
  RunOptions,
  Session,
  ValueMetadata,
} from "./session-types.js";

/** Holds a function, which a Proxy that wraps what it reaches, such as Vue's, hands on as it is. */
const RUNNER = Symbol("runner");

function runnerOf(holder: Face | undefined): Runner {
  const runner = holder?.[RUNNER]?.();
  if (runner) return runner;
  throw invalidInput("a session's method was called without its session; write session.run(feeds)");
}

/** What a session and its handler have in common. */
class Face {
  declare readonly inputNames: readonly string[];
  declare readonly outputNames: readonly string[];
  declare readonly inputMetadata: readonly ValueMetadata[];
  declare readonly outputMetadata: readonly ValueMetadata[];
  declare readonly [RUNNER]: () => Runner;

  constructor(runner: Runner) {
    if (!(runner instanceof Runner)) throw invalidInput("use await InferenceSession.create(model)");
    this.inputNames = runner.inputs.map(({ name }) => name);
    this.outputNames = runner.outputs.map(({ name }) => name);
    this.inputMetadata = runner.inputs.map(metadataOf);
    this.outputMetadata = runner.outputs.map(metadataOf);
    this[RUNNER] = () => runner;
  }

  async run(feeds: Feeds, second?: Fetches | RunOptions, third?: RunOptions): Promise<Outputs> {
    return runnerOf(this).run(feeds, second, third);
  }

  startProfiling(): void {}

  endProfiling(): void {}
}

/** It is private in onnxruntime, and yet transformers.js 2 and 3 free a model through it alone. */
class Handler extends Face {
  async dispose(): Promise<void> {
    runnerOf(this).release();
  }
}

export class InferenceSession extends Face implements Session {
  readonly handler: Handler;

  static async create(model: ModelSource, ...rest: unknown[]): Promise<Session> {
    return new InferenceSession(new Runner(await load(...createArguments(model, rest))));
  }

  static inspect(model: ModelSource, options?: InspectOptions): Promise<ModelInfo> {
    return inspect(model, options);
  }

  private constructor(runner: Runner) {
    super(runner);
    this.handler = new Handler(runner);
  }

  runSync(feeds: Feeds, second?: Fetches | RunOptions, third?: RunOptions): Outputs {
    return runnerOf(this).runSync(feeds, second, third);
  }

  async profile(feeds: Feeds, options?: RunOptions): Promise<Profile> {
    return runnerOf(this).profile(feeds, options);
  }

  async release(): Promise<void> {
    runnerOf(this).release();
  }

  [dispose](): void {
    runnerOf(this).release();
  }

  async [asyncDispose](): Promise<void> {
    runnerOf(this).release();
  }
}
