// env.wasm.proxy: loads and runs models in workers/proxy.ts. Files are still read on this thread.

import type { Feed, ResidentFeed } from "../api/feeds.js";
import type { Provider } from "../api/session-types.js";
import type { Resident } from "../api/tensor.js";
import { inUsualArray } from "../api/tensor-data.js";
import { Fetch } from "../bridge/constants.js";
import type { Port } from "../bridge/descriptions.js";
import type { Engine } from "../bridge/engine.js";
import { type PlainTensor, settle, type Value } from "../bridge/values.js";
import { buffersIn } from "../core/bytes.js";
import { type Data, sizeOf, type TypeName } from "../core/element-types.js";
import { env, isOn, warnOnce } from "../core/env.js";
import { loadFailed, messageOf, OnnxletError } from "../core/error.js";
import { host } from "../hosts/host.js";
import { readBytes } from "../load/source.js";
import { Watch } from "../load/watch.js";
import type { Reply, Request, Service } from "../workers/proxy.js";
import { startLocalLoad } from "./local-loader.js";
import { disposeConsumed } from "./local-runner.js";
import {
  type Defaults,
  disposedError,
  type Job,
  type Loader,
  type LoadSettings,
  type Results,
  type Runner,
  releasedError,
} from "./runner.js";

let lastId = 0;
const connections = new Map<Engine, Connection>();

/** A worker, which ends with the last loader or session that it holds. */
class Connection {
  readonly worker: Promise<Worker>;
  readonly #engine: Engine;
  readonly #held = new Set<number>();
  readonly #waiting = new Map<number, (reply: Omit<Reply, "call">) => void>();

  constructor(engine: Engine) {
    this.#engine = engine;
    this.worker = this.#start();
  }

  /** Keeps the worker for the object of this number. */
  hold(id: number): number {
    this.#held.add(id);
    return id;
  }

  drop(id: number): void {
    if (!this.#held.delete(id)) return;
    if (this.#held.size > 0) this.call("drop", id).catch(() => {});
    else this.#close(releasedError());
  }

  /** Arrays among the arguments are handed over. */
  async call<Method extends keyof Service>(
    method: Method,
    ...args: Parameters<Service[Method]>
  ): Promise<Awaited<ReturnType<Service[Method]>>> {
    const worker = await this.worker;
    if (connections.get(this.#engine) !== this) throw releasedError();
    const call = ++lastId;
    worker.postMessage({ call, method, args } satisfies Request, buffersIn(args));
    const { result, error, code } = await new Promise<Omit<Reply, "call">>((resolve) => {
      this.#waiting.set(call, resolve);
    });
    this.#waiting.delete(call);
    if (error) throw code ? new OnnxletError(code, error.message) : error;
    return result as never;
  }

  async #start(): Promise<Worker> {
    if (!host.startProxy) throw new Error("this entry point has none");
    const worker = await host.startProxy();
    worker.onmessage = ({ data }: MessageEvent<Reply>) => this.#waiting.get(data.call)?.(data);
    worker.onerror = ({ message }) => this.#close(loadFailed(`the worker has failed: ${message}`));
    const args: Parameters<Service["configure"]> = [this.#engine, env.logLevel];
    worker.postMessage({ call: 0, method: "configure", args } satisfies Request);
    return worker;
  }

  #close(error: OnnxletError): void {
    if (connections.get(this.#engine) === this) connections.delete(this.#engine);
    for (const answer of this.#waiting.values()) answer({ error });
    this.worker.then((worker) => worker.terminate()).catch(() => {});
  }
}

const forgotten = new FinalizationRegistry<[Connection, number]>(([connection, id]) =>
  connection.drop(id),
);

/** A resident output. The worker has it for later runs, and the page a copy to read. */
class Mirror implements Resident {
  readonly type: TypeName;
  readonly size: number;
  readonly connection: Connection;
  readonly id: number;
  data: Data | undefined;

  constructor(connection: Connection, id: number, { type, dims, data }: PlainTensor) {
    this.type = type;
    this.size = sizeOf(dims);
    this.connection = connection;
    this.id = connection.hold(id);
    this.data = inUsualArray(type, data);
    forgotten.register(this, [connection, id]);
  }

  copy(): Data {
    if (this.data) return this.data;
    throw disposedError();
  }

  drop(): void {
    this.data = undefined;
    this.connection.drop(this.id);
  }
}

/** The number of what the worker has, or a copy that owns its arrays and no more of their buffers. */
function forWorker(given: Feed, connection: Connection): Feed {
  if (Array.isArray(given)) return given.map((item) => forWorker(item, connection));
  const { type, dims, resident } = (given ?? {}) as ResidentFeed;
  if (resident instanceof Mirror && resident.connection === connection && resident.data) {
    return { type, dims, id: resident.id } as never;
  }
  const feed = settle(given);
  return feed && "data" in feed ? { ...feed, data: feed.data.slice() } : feed;
}

class ProxyRunner implements Runner {
  readonly provider: Provider;
  readonly inputs: Port[];
  readonly outputs: Port[];
  readonly defaults: Defaults;
  readonly #connection: Connection;
  readonly #id: number;
  #isReleased = false;

  constructor(
    connection: Connection,
    id: number,
    ports: Pick<Runner, "provider" | "inputs" | "outputs" | "defaults">,
  ) {
    this.provider = ports.provider;
    this.inputs = ports.inputs;
    this.outputs = ports.outputs;
    this.defaults = ports.defaults;
    this.#connection = connection;
    this.#id = id;
    forgotten.register(this, [connection, id]);
  }

  warmUp(): Promise<void> {
    return this.#connection.call("warmUp", this.#id);
  }

  async run(given: Job, signal?: AbortSignal): Promise<Results> {
    if (this.#isReleased) throw releasedError();
    const connection = this.#connection;
    const job: Job = {
      feeds: given.feeds.map((feed) => forWorker(feed, connection)),
      // A GPU buffer cannot leave the worker.
      fetches: given.fetches.map((fetch) =>
        this.provider === "wasm" ? fetch : fetch && Fetch.Copy,
      ),
      isProfiled: given.isProfiled,
    };
    const run = ++lastId;
    lastId += job.fetches.length;
    const mirrored = (value: Value, i: number): Value => {
      if (job.fetches[i] !== Fetch.Resident || !value || !("data" in value)) return value;
      return { resident: new Mirror(connection, run + 1 + i, value), dims: value.dims };
    };
    try {
      // Those of a cancelled run get mirrors too, by which they are freed.
      const running = connection
        .call("run", this.#id, job, run, Boolean(signal))
        .then(({ values, nodes }) => ({ values: values.map(mirrored), nodes }));
      disposeConsumed(given);
      const results = await new Watch({ signal }).until(running);
      // Reading a field here also keeps this object from being collected during the run.
      if (this.#isReleased) throw releasedError();
      return results;
    } finally {
      if (signal?.aborted) connection.call("cancel", run).catch(() => {});
    }
  }

  runSync(): never {
    const message = "runSync cannot wait for a worker; use run, or turn env.wasm.proxy off";
    throw new OnnxletError("UNSUPPORTED", message);
  }

  release(): void {
    this.#isReleased = true;
    this.#connection.drop(this.#id);
  }
}

function proxyLoader(connection: Connection, id: number, storedBytes: number): Loader {
  return {
    storedBytes,
    bytesInUse: (isTight) => connection.call("bytesInUse", id, isTight),
    advance: (fileBytes) => connection.call("advance", id, fileBytes),
    fill: async (at, length, source, offset) =>
      connection.call("fill", id, at, await readBytes(source, offset, length)),
    async finish() {
      const session = ++lastId;
      const ports = await connection.call("finish", id, session);
      return new ProxyRunner(connection, connection.hold(session), ports);
    },
    drop: () => connection.drop(id),
  };
}

/** As in onnxruntime-web, only a page has a proxy. */
export function wantsProxy(): boolean {
  return isOn(env.wasm?.proxy, "env.wasm.proxy") && typeof document !== "undefined";
}

export async function startProxyLoad(
  engine: Engine,
  model: Uint8Array,
  settings: LoadSettings,
  watch: Watch,
): Promise<Loader> {
  const connection = connections.get(engine) ?? new Connection(engine);
  connections.set(engine, connection);
  const id = connection.hold(++lastId);
  try {
    await watch.until(connection.worker);
  } catch (error) {
    connection.drop(id);
    watch.signal?.throwIfAborted();
    warnOnce(`ignoring env.wasm.proxy, since its worker cannot start: ${messageOf(error)}`);
    return startLocalLoad(engine, model, settings);
  }
  try {
    const storedBytes = await connection.call("startLoad", id, model, settings, host.gpuScript);
    return proxyLoader(connection, id, storedBytes);
  } catch (error) {
    connection.drop(id);
    throw error;
  }
}
