import { type Backend, Fetch, type Job, type Results, releasedError } from "./backend.js";
import { bytesOf } from "./bytes.js";
import { metadataOf, type Port } from "./descriptions.js";
import { asyncDispose, dispose } from "./dispose.js";
import type { NumericData } from "./element-types.js";
import { invalidInput, listed, OnnxletError, quoted } from "./error.js";
import { type Feed, orderFeeds } from "./feeds.js";
import { inspect, load } from "./load/load.js";
import { checkWatchOptions, createArguments } from "./load/options.js";
import type {
  Feeds,
  Fetches,
  ModelSource,
  NodeProfile,
  Outputs,
  Profile,
  RunOptions,
  Session,
  ValueMetadata,
} from "./session-types.js";
import type { Resident, Tensor } from "./tensor.js";
import { elementType, toData } from "./tensor-data.js";

function chromeTrace(nodes: NodeProfile[]): { traceEvents: object[] } {
  const traceEvents = nodes.map(({ op, start, duration, ...args }) => ({
    name: op,
    cat: "node",
    ph: "X",
    ts: start * 1000,
    dur: duration * 1000,
    pid: 1,
    tid: 1,
    args,
  }));
  return { traceEvents };
}

/** The positions of `names`, which the option called `option` lists, among those that are `known`. */
function positionsOf(names: unknown, known: Map<string, number>, option: string): number[] {
  if (!Array.isArray(names)) throw invalidInput(`${option} must be an array of names`);
  return names.map((name) => {
    const position = known.get(name);
    if (position !== undefined) return position;
    const choices = listed([...known.keys()]);
    throw invalidInput(`${option} has ${quoted(String(name))}, which is not among ${choices}`);
  });
}

/** Names that differ only in bytes that are not UTF-8 may read alike. */
function twinName(ports: Port[]): string | undefined {
  const seen = new Set<string>();
  return ports.find(({ name }) => seen.has(name) || !seen.add(name))?.name;
}

/** Any other output that is listed twice is one value. */
const hasForeignName = ({ name }: Port) => /[^ -~]/.test(name);

/** The tensors that a caller has set aside for outputs. */
type Targets = Map<string, Tensor | null> | undefined;

function deliver(name: string, output: Tensor, target: Tensor): Tensor {
  const [found, given] = [output, target].map((each) => `${each?.type} [${each?.dims}]`);
  if (found !== given || output.data.length !== target.data?.length) {
    throw invalidInput(`output ${quoted(name)} is ${found}, and its tensor in fetches ${given}`);
  }
  const [from, to] = [output.data, toData(elementType(output.type), target.data)];
  if (Array.isArray(target.data)) Object.assign(target.data, from);
  else if (to.length > 0) bytesOf(to as NumericData).set(bytesOf(from as NumericData));
  return target;
}

function residentsIn(feed: Feed): Resident[] {
  if (Array.isArray(feed)) return feed.flatMap(residentsIn);
  return feed && "resident" in feed ? [feed.resident] : [];
}

export class InferenceSession implements Session {
  readonly inputNames: readonly string[];
  readonly outputNames: readonly string[];
  readonly inputMetadata: readonly ValueMetadata[];
  readonly outputMetadata: readonly ValueMetadata[];
  readonly #inputs: Map<string, number>;
  readonly #outputs: Map<string, number>;
  readonly #fetchAll: readonly Fetch[];
  /** A copy of it is quick to fill, and takes "__proto__" as a name like any other. */
  readonly #blankOutputs: object;
  #backend: Backend | undefined;

  static async create(model: ModelSource, ...rest: unknown[]): Promise<Session> {
    const backend = await load(...createArguments(model, rest));
    const twin = twinName(backend.inputs) ?? twinName(backend.outputs.filter(hasForeignName));
    if (twin === undefined) return new InferenceSession(backend);
    backend.release();
    throw new OnnxletError(
      "INVALID_MODEL",
      `two of the model's names read as ${quoted(twin)}; rename them, in UTF-8`,
    );
  }

  static inspect = inspect;

  private constructor(backend: Backend) {
    if (!backend?.inputs) throw invalidInput("use await InferenceSession.create(model)");
    this.#backend = backend;
    this.inputNames = backend.inputs.map(({ name }) => name);
    this.outputNames = backend.outputs.map(({ name }) => name);
    this.inputMetadata = backend.inputs.map(metadataOf);
    this.outputMetadata = backend.outputs.map(metadataOf);
    this.#inputs = new Map(this.inputNames.map((name, index) => [name, index]));
    this.#outputs = new Map(this.outputNames.map((name, index) => [name, index]));
    this.#fetchAll = this.outputNames.map(() => Fetch.Copy);
    this.#blankOutputs = Object.fromEntries(this.outputNames.map((name) => [name, null]));
  }

  async run(feeds: Feeds, second?: Fetches | RunOptions, third?: RunOptions): Promise<Outputs> {
    const [backend, job, { signal }, targets] = this.#prepare(feeds, second, third);
    return this.#byName(job, await backend.run(job, signal), targets);
  }

  runSync(feeds: Feeds, second?: Fetches | RunOptions, third?: RunOptions): Outputs {
    const [backend, job, , targets] = this.#prepare(feeds, second, third);
    return this.#byName(job, backend.runSync(job), targets);
  }

  async profile(feeds: Feeds, options?: RunOptions): Promise<Profile> {
    const [backend, job, { signal }] = this.#prepare(feeds, options);
    const results = await backend.run({ ...job, isProfiled: true }, signal);
    const { nodes } = results;
    return { outputs: this.#byName(job, results), nodes, chromeTrace: () => chromeTrace(nodes) };
  }

  async release(): Promise<void> {
    this[dispose]();
  }

  [dispose](): void {
    this.#backend?.release();
    this.#backend = undefined;
  }

  [asyncDispose](): Promise<void> {
    return this.release();
  }

  /** With a tag, Vue's `ref` and its kin put no Proxy around it, which has no private fields. */
  get [Symbol.toStringTag](): string {
    return "InferenceSession";
  }

  startProfiling(): void {}

  endProfiling(): void {}

  /** As in onnxruntime, an object is fetches if it has a tensor or null for one of the outputs. */
  #fetchedNames(second: object): unknown[] | undefined {
    if (Array.isArray(second)) return second;
    const isFetch = ([name, value]: [string, unknown]) =>
      this.#outputs.has(name) && (value === null || (value as { dims?: unknown })?.dims);
    return Object.entries(second).some(isFetch) ? Object.keys(second) : undefined;
  }

  #prepare(given: Feeds, second?: object, third?: RunOptions): [Backend, Job, RunOptions, Targets] {
    const backend = this.#backend;
    if (!backend) throw releasedError();
    const names = second && this.#fetchedNames(second);
    const options: RunOptions = (names || !second ? third : second) ?? {};
    checkWatchOptions(options).signal?.throwIfAborted();
    const feeds = orderFeeds(given, backend.inputs, this.#inputs);
    const fetches = names || options.resident ? this.#fetches(names, options) : this.#fetchAll;
    if (options.consume) this.#markConsumed(feeds, options.consume);
    const targets = names && names !== second ? new Map(Object.entries(second)) : undefined;
    return [backend, { feeds, fetches, isProfiled: false }, options, targets];
  }

  #fetches(names: unknown[] | undefined, { resident = [] }: RunOptions): Fetch[] {
    if (names?.length === 0) throw invalidInput("fetches is empty; leave it out for all outputs");
    const fetches = this.#fetchAll.map((): Fetch => (names ? Fetch.Skip : Fetch.Copy));
    for (const at of positionsOf(names ?? [], this.#outputs, "fetches")) fetches[at] = Fetch.Copy;
    for (const at of positionsOf(resident, this.#outputs, "resident")) fetches[at] = Fetch.Resident;
    return fetches;
  }

  #markConsumed(feeds: Feed[], names: readonly string[]): void {
    const uses = new Map<Resident, number>();
    for (const resident of residentsIn(feeds)) uses.set(resident, (uses.get(resident) ?? 0) + 1);
    for (const position of positionsOf(names, this.#inputs, "consume")) {
      const feed = feeds[position];
      if (!feed || !("resident" in feed)) continue;
      // Feeds are taken in order, so a later one would find it gone.
      if (uses.get(feed.resident) !== 1) {
        throw invalidInput(`${quoted(this.inputNames[position])} is consumed, and fed twice`);
      }
      feed.isConsumed = true;
    }
  }

  #byName({ fetches }: Job, { values }: Results, targets?: Targets): Outputs {
    const outputs: Record<string, unknown> = { ...this.#blankOutputs };
    for (const [name, position] of this.#outputs) {
      const [value, target] = [values[position], targets?.get(name)];
      if (fetches[position] === Fetch.Skip) delete outputs[name];
      else outputs[name] = target ? deliver(name, value as Tensor, target) : value;
    }
    return outputs as Outputs;
  }
}
