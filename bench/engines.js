// Where jobs run: in a fresh Node process, or in a fresh page of Chromium.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { output, root } from "../tools/setup/shell.js";
import { toolchain } from "../tools/setup/toolchain.js";
import { bestAdapter } from "../tools/webgpu/setup.js";
import { chromiumPages, modelAddress } from "./chromium.js";

/**
 * @typedef {object} Engine
 * @property {string} name
 * @property {(job: import("./jobs.js").Job) => Promise<any>} run
 * @property {() => Promise<void>} close
 */

/**
 * @param {string} [program] By default the toolchain's Node.
 * @param {boolean} [hasGpu] Use the machine's WebGPU adapter, or else lavapipe.
 * @param {string[]} [flags] For Node.
 * @returns {Engine}
 */
export function nodeEngine(program, hasGpu, flags = []) {
  const node = program ?? "node";
  const plain = program ? process.env : toolchain();
  const { variables, adapter } = hasGpu ? bestAdapter() : { variables: {}, adapter: undefined };
  const env = { ...plain, ...variables };
  return {
    name: [`Node ${output(node, ["--version"], { env })}`, ...flags, adapter]
      .filter(Boolean)
      .join("; "),
    async run(job) {
      const args = [...flags, join(root, "bench", "node-job.js"), JSON.stringify(job)];
      const { status, stdout, error } = spawnSync(node, args, {
        env,
        stdio: ["ignore", "pipe", "inherit"],
        maxBuffer: Number.POSITIVE_INFINITY,
      });
      if (status !== 0) throw error ?? new Error(`${job.model} failed on ${job.runtime}`);
      return JSON.parse(stdout.toString());
    },
    async close() {},
  };
}

/** @returns {Promise<Engine>} */
export async function chromiumEngine() {
  const { version, call, close } = await chromiumPages();
  return {
    name: `Chromium ${version}`,
    run: (job) =>
      call("/bench/page-job.js", {
        ...job,
        folder: modelAddress(job.folder),
        ggufFolder: job.ggufFolder && modelAddress(job.ggufFolder),
      }),
    close,
  };
}
