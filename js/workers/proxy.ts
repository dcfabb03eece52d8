// The worker behind env.wasm.proxy. It holds loaders and sessions for runners/proxy.ts, by number.

import type { Engine } from "../bridge/engine.js";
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

  advance: (id: number, fileBytes: number) => loaders[id].advance(fileBytes),

  fill: (id: number, at: number, bytes: Uint8Array) =>
    loaders[id].fill(at, bytes.length, memorySource([bytes]), 0),

  async finish(id: number, session: number) {
    runners[session] = await loaders[id].finish();
    const { provider, inputs, outputs } = runners[session];
    return { provider, inputs, outputs };
  },

  warmUp: (id: number) => runners[id].warmUp(),

  /** `run` names a run that may be cancelled. */
  async run(id: number, job: Job, run?: number) {
    if (run === undefined) return runners[id].run(job);
    runs[run] = new AbortController();
    try {
      return await runners[id].run(job, runs[run].signal);
    } finally {
      delete runs[run];
    }
  },

  cancel: (run: number) => runs[run]?.abort(),

  drop(id: number) {
    loaders[id]?.drop();
    runners[id]?.release();
    delete loaders[id];
    delete runners[id];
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
