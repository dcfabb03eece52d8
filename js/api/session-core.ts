// The state behind a session. It checks the arguments of a run, hands the job to a Runner, and
// names the results.

import { Fetch } from "../bridge/constants.js";
import type { Port } from "../bridge/descriptions.js";
import { warnOnce } from "../core/env.js";
import { invalidInput, listed, OnnxletError, quoted, shown } from "../core/error.js";
import { host } from "../hosts/host.js";
import { type Loaded, load } from "../load/load.js";
import { type Reload, reloadOf } from "../load/reload.js";
import {
  type Job,
  type Results,
  type Runner,
  releasedError,
  sessionNotOnGpu,
} from "../runners/runner.js";
import { type Feed, orderFeeds, type ResidentFeed } from "./feeds.js";
import { deliverAll, isOnGpu, type Wanted } from "./fetches.js";
import { Keeper, residentsIn } from "./keeper.js";
import { checkRunOptions } from "./run-options.js";
import type {
  Feeds,
  Fetches,
  ModelSource,
  NodeProfile,
  Outputs,
  Profile,
  Provider,
  RunOptions,
  SessionOptions,
} from "./session-types.js";
import { refuseSurplus, type SurplusRule } from "./surplus-feeds.js";
import type { Resident, Tensor } from "./tensor.js";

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
    throw invalidInput(`${option} has ${shown(name)}, which is not among ${choices}`);
  });
}

/** Names that differ only in bytes that are not UTF-8 may read alike. */
function twinName(ports: Port[]): string | undefined {
  const seen = new Set<string>();
  return ports.find(({ name }) => seen.has(name) || !seen.add(name))?.name;
}

/** Any other output that is listed twice is one value. */
const hasForeignName = ({ name }: Port) => /[^ -~]/.test(name);

export class SessionCore {
  readonly provider: Provider;
  readonly inputs: readonly Port[];
  readonly outputs: readonly Port[];
  readonly #inputs: Map<string, number>;
  readonly #outputs: Map<string, number>;
  #surplusRule: SurplusRule;
  readonly #fetchAll: readonly Fetch[];
  /** A copy of it is quick to fill, and takes "__proto__" as a name like any other. */
  readonly #blankOutputs: object;
  readonly #whyOnCpu: string;
  readonly #keeper = new Keeper();
  /** A core for each set of inputs with initializers that runs have fed. */
  readonly #variants = new Map<string, SessionCore | Promise<SessionCore>>();
  #reload: Reload | undefined;
  #runner: Runner | undefined;

  constructor(
    { runner, surplusRule, staysOnGpu, whyOnCpu }: Loaded,
    given?: [ModelSource, SessionOptions],
  ) {
    const { inputs, outputs } = runner;
    const twin = twinName(inputs) ?? twinName(outputs.filter(hasForeignName));
    if (twin !== undefined) {
      runner.release();
      const message = `two of the model's names read as ${quoted(twin)}; rename them, in UTF-8`;
      throw new OnnxletError("INVALID_MODEL", message);
    }
    this.provider = runner.provider;
    this.inputs = inputs;
    this.outputs = outputs;
    this.#runner = runner;
    this.#inputs = new Map(inputs.map(({ name }, index) => [name, index]));
    this.#outputs = new Map(outputs.map(({ name }, index) => [name, index]));
    this.#surplusRule = surplusRule;
    this.#whyOnCpu = whyOnCpu;
    this.#fetchAll = outputs.map(({ name }) => (staysOnGpu(name) ? Fetch.Resident : Fetch.Copy));
    this.#blankOutputs = Object.fromEntries(outputs.map(({ name }) => [name, null]));
    if (given && runner.defaults[0].length > 0) this.#reload = reloadOf(...given);
  }

  /** This core, or one that takes as inputs the initializers that are among these feeds. */
  coreFor(feeds: Feeds): SessionCore | Promise<SessionCore> {
    if (!this.#reload) return this;
    const [defaults, seal] = (this.#runner as Runner).defaults;
    const names = defaults.filter((name) => feeds?.[name] !== undefined);
    const key = names.join();
    if (!key) return this;
    if (!this.#variants.has(key)) {
      const [model, options] = this.#reload;
      const loading = load(model.data, options, [names, seal]).then((loaded) => {
        const variant = new SessionCore(loaded);
        this.#variants.set(key, variant);
        if (!this.#runner) variant.release();
        return variant;
      });
      loading.catch(() => this.#variants.delete(key));
      this.#variants.set(key, loading);
    }
    return this.#variants.get(key) as SessionCore | Promise<SessionCore>;
  }

  /** It makes no promise unless it has to wait, since each shows in a run of a small model. */
  run(feeds: Feeds, second?: Fetches | RunOptions, third?: RunOptions): Outputs | Promise<Outputs> {
    const [runner, job, { signal }, wanted] = this.#prepare(feeds, second, third);
    const results = runner.run(job, signal);
    if ("values" in results) return this.#keeper.watch(this.#byName(results, wanted));
    return results.then((results) => this.#keeper.watch(this.#byName(results, wanted)));
  }

  runSync(feeds: Feeds, second?: Fetches | RunOptions, third?: RunOptions): Outputs {
    const [runner, job, , wanted] = this.#prepare(feeds, second, third);
    return this.#byName(runner.runSync(job), wanted) as Outputs;
  }

  async profile(feeds: Feeds, second?: Fetches | RunOptions, third?: RunOptions): Promise<Profile> {
    const [runner, job, { signal }, wanted] = this.#prepare(feeds, second, third);
    const results = await runner.run({ ...job, isProfiled: true }, signal);
    const { nodes } = results;
    for (const node of nodes) node.reason ||= this.#whyOnCpu;
    const outputs = await this.#byName(results, wanted);
    return { outputs, nodes, chromeTrace: () => chromeTrace(nodes) };
  }

  release(): void {
    this.#runner?.release();
    this.#runner = undefined;
    this.#reload = undefined;
    for (const variant of this.#variants.values()) (variant as Partial<SessionCore>).release?.();
    // The rule may hold a part of the model.
    this.#surplusRule = refuseSurplus;
    this.#keeper.close();
  }

  /** As in onnxruntime, an object is fetches if it has a tensor or null for one of the outputs. */
  #wanted(second: object): Wanted | undefined {
    const wanted: Wanted = new Map();
    if (Array.isArray(second)) {
      for (const name of second) wanted.set(name, null);
      return wanted;
    }
    const given = second as Record<string, Tensor | null>;
    const isFetch = (name: string) =>
      this.#outputs.has(name) && (given[name] === null || given[name]?.dims);
    const names = Object.keys(given);
    if (!names.some(isFetch)) return undefined;
    const others = names.filter((name) => !isFetch(name) && given[name] !== undefined);
    if (others.length > 0) {
      warnOnce(`ignoring fetches that are no output with a tensor or null: ${listed(others)}`);
    }
    for (const name of this.#outputs.keys()) if (isFetch(name)) wanted.set(name, given[name]);
    return wanted;
  }

  #prepare(given: Feeds, second?: object, third?: RunOptions): [Runner, Job, RunOptions, Wanted?] {
    const runner = this.#runner;
    if (!runner) throw releasedError();
    const wanted = second ? this.#wanted(second) : undefined;
    const stated = wanted || second === undefined || second === null ? third : second;
    const options = stated === undefined || stated === null ? {} : checkRunOptions(stated);
    const feeds = orderFeeds(given, this.inputs, this.#inputs, this.#surplusRule);
    const fetches = wanted || options.resident ? this.#fetches(wanted, options) : this.#fetchAll;
    if (wanted)
      for (const name of options.resident ?? []) wanted.set(name, wanted.get(name) ?? null);
    if (options.consume) this.#markConsumed(feeds, options.consume);
    this.#keeper.begin(feeds);
    this.#keeper.isProbed = host.probes?.coverAll(given) ?? this.#keeper.isProbed;
    return [runner, { feeds, fetches, isProfiled: false }, options, wanted];
  }

  #fetches(wanted: Wanted | undefined, { resident = [] }: RunOptions): Fetch[] {
    if (wanted?.size === 0) throw invalidInput("fetches is empty; leave it out for all outputs");
    const fetches = this.#fetchAll.map((usual) => (wanted ? Fetch.Skip : usual));
    for (const at of positionsOf([...(wanted?.keys() ?? [])], this.#outputs, "fetches")) {
      fetches[at] = this.#fetchAll[at];
    }
    for (const at of positionsOf(resident, this.#outputs, "resident")) fetches[at] = Fetch.Resident;
    for (const [name, target] of wanted ?? []) {
      if (!target) continue;
      if (isOnGpu(target) && !this.#runner?.lendsBuffers)
        throw sessionNotOnGpu("a tensor in fetches");
      fetches[this.#outputs.get(name) as number] = isOnGpu(target) ? Fetch.Resident : Fetch.Copy;
    }
    return fetches;
  }

  #markConsumed(feeds: Feed[], names: readonly string[]): void {
    const uses = new Map<Resident, number>();
    for (const resident of residentsIn(feeds)) uses.set(resident, (uses.get(resident) ?? 0) + 1);
    for (const position of positionsOf(names, this.#inputs, "consume")) {
      const feed = feeds[position];
      const [resident] = residentsIn(feed);
      if (!feed || !resident || !("tensor" in feed) || (feed as ResidentFeed).isKept) continue;
      // Feeds are taken in order, so a later one would find it gone.
      if (uses.get(resident) !== 1) {
        throw invalidInput(`${quoted(this.inputs[position].name)} is consumed, and fed twice`);
      }
      feed.isConsumed = true;
    }
  }

  #byName({ values }: Results, wanted?: Wanted): Outputs | Promise<Outputs> {
    // Each value is taken, also the first of an output that is listed twice.
    const all = values.map((value, position) => this.#keeper.output(value, position));
    if (wanted) {
      return deliverAll(wanted, (name) => all[this.#outputs.get(name) as number] as Tensor);
    }
    const outputs: Record<string, unknown> = { ...this.#blankOutputs };
    for (const [name, position] of this.#outputs) outputs[name] = all[position];
    return outputs as Outputs;
  }
}
