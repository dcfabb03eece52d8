// Runs a loaded model on this thread.

import { Fetch } from "../bridge/constants.js";
import { type Port, readProfile } from "../bridge/descriptions.js";
import { Handle } from "../bridge/handle.js";
import type { WasmInstance } from "../bridge/instance.js";
import { putFeed, readValue, settle } from "../bridge/values.js";
import { host } from "../hosts/host.js";
import { type Job, type Results, type Runner, releasedError } from "./runner.js";

/** How long a run with a signal keeps the thread at a time. */
const SLICE_MS = 10;

function readResults(instance: WasmInstance, { fetches }: Job): Results {
  const values = fetches.map((fetch) => (fetch === Fetch.Skip ? null : readValue(instance)));
  return { values, nodes: readProfile(instance.wire) };
}

export function disposeConsumed({ feeds }: Job): void {
  for (const feed of feeds) {
    if (feed && "resident" in feed && feed.isConsumed) feed.tensor.dispose();
  }
}

export class LocalRunner implements Runner {
  readonly inputs: Port[];
  readonly outputs: Port[];
  readonly #session: Handle;
  readonly #pausedJobs = new Set<Handle>();

  constructor(inputs: Port[], outputs: Port[], session: Handle) {
    this.inputs = inputs;
    this.outputs = outputs;
    this.#session = session;
  }

  run(job: Job, signal?: AbortSignal): Results | Promise<Results> {
    return signal ? this.#runInSlices(job, signal) : this.runSync(job);
  }

  runSync(job: Job): Results {
    try {
      return readResults(this.#send(job, "runToEnd"), job);
    } finally {
      disposeConsumed(job);
    }
  }

  release(): void {
    for (const paused of this.#pausedJobs) paused.drop();
    this.#session.drop();
  }

  #send({ feeds, fetches, isProfiled }: Job, call: "runToEnd" | "startJob"): WasmInstance {
    if (!this.#session.claim) throw releasedError();
    const { instance, address } = this.#session.claim;
    const settled = feeds.map((feed) => settle(feed, instance));
    const wire = instance.wire.begin().putNumber(address);
    for (const feed of settled) putFeed(wire, feed, address);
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

  async #runInSlices(job: Job, signal: AbortSignal): Promise<Results> {
    const paused = this.#start(job);
    this.#pausedJobs.add(paused);
    try {
      while (paused.claim) {
        const { instance, address } = paused.claim;
        instance.wire.begin().putNumber(address).putNumber(SLICE_MS).call("advanceJob");
        if (instance.wire.flag()) return readResults(instance, job);
        await host.pause();
        signal.throwIfAborted();
      }
      throw releasedError();
    } finally {
      this.#pausedJobs.delete(paused);
      paused.drop();
    }
  }
}
