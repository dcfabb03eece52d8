// The worker behind env.wasm.proxy. It holds loaders, sessions and resident outputs for
// runners/proxy.ts, by number.

import type { Feed } from "../api/feeds.js";
import type { Resident } from "../api/tensor.js";
import type { Engine } from "../bridge/engine.js";
import type { Value } from "../bridge/values.js";
import { buffersIn } from "../core/bytes.js";
import { type Env, env } from "../core/env.js";
import { OnnxletError } from "../core/error.js";
import { host } from "../hosts/host.js";
import { importAsIs, webHost } from "../hosts/web.js";
import { memorySource } from "../load/source.js";
import { startLocalLoad } from "../runners/local-loader.js";
import type { Job, Loader, LoadSettings, Runner } from "../runners/runner.js";

Object.assign(host, webHost);

let engine: Engine;
const loaders: Record<number, Loader> = {};
const runners: Record<number, Runner> = {};
const runs: Record<number, AbortController> = {};
const residents: Record<number, Resident> = {};

function withResidents(feed: Feed): Feed {
  if (Array.isArray(feed)) return feed.map(withResidents);
  return feed && "id" in feed
    ? ({ ...feed, resident: residents[feed.id as number] } as Feed)
    : feed;
}

/** The page gets the elements of a resident output too, since it cannot wait for them later. */
function withElements(value: Value, id: number): Value {
  if (!value || !("resident" in value)) return value;
  const { resident, dims } = value;
  const data = resident.copy();
  if ("reserve" in value) resident.drop();
  else residents[id] = resident;
  return { type: resident.type, data, dims };
}

const service = {
  configure(given: Engine, logLevel: Env["logLevel"]) {
    engine = given;
    env.logLevel = logLevel;
  },

  async startLoad(id: number, model: Uint8Array, settings: LoadSettings, gpuScript = "") {
    host.importGpu = () => importAsIs(gpuScript);
    loaders[id] = await startLocalLoad(engine, model, settings);
    return loaders[id].storedBytes;
  },

  bytesInUse: (id: number, isTight: boolean) => loaders[id].bytesInUse(isTight),

  advance: (id: number, fileBytes: number) => loaders[id].advance(fileBytes),

  fill: (id: number, at: number, bytes: Uint8Array) =>
    loaders[id].fill(at, bytes.length, memorySource(bytes), 0),

  async finish(id: number, session: number) {
    runners[session] = await loaders[id].finish();
    const { provider, inputs, outputs, defaults } = runners[session];
    return { provider, inputs, outputs, defaults };
  },

  warmUp: (id: number) => runners[id].warmUp(),

  /** `run` names the run, and the numbers after it name its outputs. */
  async run(id: number, job: Job, run: number, mayBeCancelled: boolean) {
    if (mayBeCancelled) runs[run] = new AbortController();
    try {
      const feeds = job.feeds.map(withResidents);
      const { values, nodes } = await runners[id].run({ ...job, feeds }, runs[run]?.signal);
      return { values: values.map((value, i) => withElements(value, run + 1 + i)), nodes };
    } finally {
      delete runs[run];
    }
  },

  cancel: (run: number) => runs[run]?.abort(),

  drop(id: number) {
    loaders[id]?.drop();
    runners[id]?.release();
    residents[id]?.drop();
    delete loaders[id];
    delete runners[id];
    delete residents[id];
  },
};

export type Service = typeof service;
export type Request = { call: number; method: keyof Service; args: unknown[] };
/** A clone of an error loses its class and its code, so the code goes apart. */
export type Reply = { call: number; result?: unknown; error?: Error; code?: OnnxletError["code"] };

function reply(message: Reply): void {
  self.postMessage(message, { transfer: buffersIn(message.result) });
}

self.onmessage = async ({ data: { call, method, args } }: MessageEvent<Request>) => {
  try {
    reply({ call, result: await Reflect.apply(service[method], service, args) });
  } catch (error) {
    const code = error instanceof OnnxletError ? error.code : undefined;
    reply({ call, error: new Error(String((error as Error).message)), code });
  }
};

self.postMessage("ready");
