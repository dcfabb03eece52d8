// The objects that callers hold. They have no private fields and never change, so they work behind
// a Proxy, as a prototype, copied or frozen.
import { metadataOf } from "../bridge/descriptions.js";
import { asyncDispose, dispose } from "../core/dispose.js";
import { invalidInput, OnnxletError } from "../core/error.js";
import { inspect, load } from "../load/load.js";
import { createArguments } from "../load/options.js";
import { SessionCore } from "./session-core.js";
import type {
  Feeds,
  Fetches,
  InspectOptions,
  ModelInfo,
  ModelSource,
  Outputs,
  Profile,
  Provider,
  RunOptions,
  Session,
  ValueMetadata,
} from "./session-types.js";

/** Holds a function, which a Proxy that wraps what it reaches, such as Vue's, hands on as it is. */
const CORE = Symbol("core");

function coreOf(holder: Face | undefined): SessionCore {
  const core = holder?.[CORE]?.();
  if (core) return core;
  throw invalidInput("a session's method was called without its session; write session.run(feeds)");
}

/** What a session and its handler have in common. */
class Face {
  declare readonly inputNames: readonly string[];
  declare readonly outputNames: readonly string[];
  declare readonly inputMetadata: readonly ValueMetadata[];
  declare readonly outputMetadata: readonly ValueMetadata[];
  declare readonly [CORE]: () => SessionCore;

  constructor(core: SessionCore) {
    if (!(core instanceof SessionCore))
      throw invalidInput("use await InferenceSession.create(model)");
    this.inputNames = core.inputs.map(({ name }) => name);
    this.outputNames = core.outputs.map(({ name }) => name);
    this.inputMetadata = core.inputs.map(metadataOf);
    this.outputMetadata = core.outputs.map(metadataOf);
    this[CORE] = () => core;
  }

  async run(feeds: Feeds, second?: Fetches | RunOptions, third?: RunOptions): Promise<Outputs> {
    const core = coreOf(this).coreFor(feeds);
    return (core instanceof Promise ? await core : core).run(feeds, second, third);
  }

  startProfiling(): void {}

  endProfiling(): void {}
}

/** It is private in onnxruntime, and yet transformers.js 2 and 3 free a model through it alone. */
class Handler extends Face {
  async dispose(): Promise<void> {
    coreOf(this).release();
  }
}

export class InferenceSession extends Face implements Session {
  readonly provider: Provider;
  readonly handler: Handler;

  static async create(model: ModelSource, ...rest: unknown[]): Promise<Session> {
    const given = createArguments(model, rest);
    return new InferenceSession(new SessionCore(await load(...given), given));
  }

  static inspect(model: ModelSource, options?: InspectOptions): Promise<ModelInfo> {
    return inspect(model, options);
  }

  private constructor(core: SessionCore) {
    super(core);
    this.provider = core.provider;
    this.handler = new Handler(core);
  }

  runSync(feeds: Feeds, second?: Fetches | RunOptions, third?: RunOptions): Outputs {
    const core = coreOf(this).coreFor(feeds);
    if (core instanceof Promise) {
      throw new OnnxletError("UNSUPPORTED", "runSync cannot wait for the model; use run first");
    }
    return core.runSync(feeds, second, third);
  }

  async profile(feeds: Feeds, second?: Fetches | RunOptions, third?: RunOptions): Promise<Profile> {
    const core = coreOf(this).coreFor(feeds);
    return (core instanceof Promise ? await core : core).profile(feeds, second, third);
  }

  async release(): Promise<void> {
    coreOf(this).release();
  }

  [dispose](): void {
    coreOf(this).release();
  }

  async [asyncDispose](): Promise<void> {
    coreOf(this).release();
  }
}
