// Runs a loaded model on this thread.

import type { Provider } from "../api/session-types.js";
import { Fetch } from "../bridge/constants.js";
import { type Port, readProfile } from "../bridge/descriptions.js";
import { Handle } from "../bridge/handle.js";
import type { WasmInstance } from "../bridge/instance.js";
import { putFeed, readValue, settle } from "../bridge/values.js";
import { OnnxletError } from "../core/error.js";
import { host } from "../hosts/host.js";
import { Watch } from "../load/watch.js";
import { type Defaults, type Job, type Results, type Runner, releasedError } from "./runner.js";
import { Forecast, giveWay, timeLeft } from "./turns.js";

/** How long a run with a signal keeps the thread at a time. */
const SLICE_MS = 10;
const NO_LIMIT_MS = 2 ** 40;

function readResults(instance: WasmInstance, { fetches }: Job): Results {
  const values = fetches.map((fetch) => (fetch === Fetch.Skip ? null : readValue(instance)));
  return { values, nodes: readProfile(instance.wire) };
}

export function disposeConsumed({ feeds }: Job): void {
  for (const feed of feeds) {
    if (feed && "tensor" in feed && feed.isConsumed) feed.tensor.dispose();
  }
}

export class LocalRunner implements Runner {
  readonly provider: Provider;
  readonly lendsBuffers: boolean;
  readonly inputs: Port[];
  readonly outputs: Port[];
  readonly defaults: Defaults;
  readonly #session: Handle;
  readonly #pausedJobs = new Set<Handle>();
  /** On a page: how many runs without a signal have not ended, and when the last of them will. */
  #queued = 0;
  #queueEnd: Promise<void> | undefined;
  #isReleased = false;
  readonly #forecast = new Forecast();

  constructor(inputs: Port[], outputs: Port[], defaults: Defaults, session: Handle) {
    this.lendsBuffers = Boolean(session.claim?.instance.gpu);
    this.provider = this.lendsBuffers ? "webgpu" : "wasm";
    this.inputs = inputs;
    this.outputs = outputs;
    this.defaults = defaults;
    this.#session = session;
  }

  async warmUp(): Promise<void> {
    await this.#session.claim?.instance.gpu?.warmUp(this.#session, this.inputs, this.outputs);
  }

  run(job: Job, signal?: AbortSignal): Results | Promise<Results> {
    if (signal || this.lendsBuffers) {
      const paused = this.#start(job);
      this.#pausedJobs.add(paused);
      return this.#runInSlices(paused, job, signal);
    }
    if (!host.isPage) return this.runSync(job);
    if (this.#queued > 0) return this.#enqueue(job);
    return this.#forecast.time(job.feeds, (isBrief) =>
      isBrief ? this.runSync(job) : this.#enqueue(job),
    );
  }

  runSync(job: Job): Results {
    if (this.lendsBuffers) {
      throw new OnnxletError("UNSUPPORTED", "runSync cannot wait for the GPU; use run");
    }
    try {
      return readResults(this.#send(job, "runToEnd"), job);
    } finally {
      disposeConsumed(job);
    }
  }

  release(): void {
    for (const paused of this.#pausedJobs) paused.drop();
    this.#isReleased = true;
    if (this.#queued === 0) this.#session.drop();
  }

  /**
   * A run that would block any other thread keeps what follows from that on a page: it takes no memory
   * beside an earlier one, and `release` does not cut it short.
   */
  #enqueue(job: Job): Promise<Results> {
    const paused = this.#start(job);
    const run = () => this.#runInSlices(paused, job);
    const running = this.#queued++ > 0 ? (this.#queueEnd as Promise<void>).then(run) : run();
    const leave = () => {
      this.#queued--;
      if (this.#isReleased) this.release();
    };
    this.#queueEnd = running.then(leave, leave);
    return running;
  }

  #send({ feeds, fetches, isProfiled }: Job, call: "runToEnd" | "startJob"): WasmInstance {
    if (!this.#session.claim) throw releasedError();
    const { instance, address } = this.#session.claim;
    const settled = feeds.map((feed) => settle(feed, instance));
    const wire = instance.wire.begin().putNumber(address);
    for (const feed of settled) putFeed(instance, feed, address);
    for (const fetch of fetches) wire.putNumber(fetch);
    wire.putNumber(isProfiled).call(call);
    return instance;
  }

  #start(job: Job): Handle {
    try {
      const instance = this.#send(job, "startJob");
      return new Handle(instance, "dropJob", instance.wire.number());
    } finally {
      disposeConsumed(job);
    }
  }

  /** A run pauses after a slice of time on a page or with a signal, and to wait for the GPU. */
  async #runInSlices(paused: Handle, job: Job, signal?: AbortSignal): Promise<Results> {
    const share = () => (host.isPage ? Math.max(timeLeft(), 0) : NO_LIMIT_MS);
    const advance = () => {
      if (!paused.claim) throw releasedError();
      const { instance, address } = paused.claim;
      const wire = instance.wire.begin().putNumber(address);
      wire
        .putNumber(Math.ceil(Math.min(share(), signal ? SLICE_MS : NO_LIMIT_MS)))
        .call("advanceJob");
      return wire.flag() ? readResults(instance, job) : undefined;
    };
    const turn = paused.claim?.instance.gpu?.turnsOf(job, paused, advance);
    try {
      for (;;) {
        const results = turn ? await new Watch({ signal }).until(turn()) : advance();
        if (share() === 0) await giveWay();
        else if (signal && !results) await host.pause();
        if (results) return results;
        signal?.throwIfAborted();
      }
    } finally {
      this.#pausedJobs.delete(paused);
      paused.drop();
    }
  }
}
