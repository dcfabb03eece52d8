// Node, Bun and Deno. Modules that not every run needs are imported late, for a quick start.

import { setImmediate } from "node:timers";
import { probes } from "../api/probes.js";
import { ignoreSurplus } from "../api/surplus-feeds.js";
import { warnOnce } from "../core/env.js";
import type { Host } from "./host.js";
import { files } from "./node-files.js";

/** workers/node-thread.ts, bundled. As text it survives whatever bundles this file. */
declare const NODE_THREAD_SCRIPT: string;

export const nodeHost: Host = {
  files,
  isPage: false,
  importOrt: () => import("../ort/index.js"),
  probes,
  surplusRule: ignoreSurplus,
  threads: {
    cores: async () => (await import("node:os")).availableParallelism(),
    mayBlock: true,
    async start(workerData) {
      const { Worker } = await import("node:worker_threads");
      const worker = new Worker(NODE_THREAD_SCRIPT, { eval: true, execArgv: [], workerData });
      worker.on("error", (error) => warnOnce(`a thread has stopped: ${error.message}`)).unref();
      return worker;
    },
  },
  pause: () => new Promise((resolve) => setImmediate(resolve)),
};
