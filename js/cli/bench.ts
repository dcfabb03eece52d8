import type { NodeProfile } from "onnxlet";
import { isFaulty } from "../tensor-io/counts.js";
import type { Port } from "../tensor-io/files.js";
import { sampleInput, sampleShape } from "../tensor-io/samples.js";
import { describe, type Value } from "../tensor-io/tensors.js";
import { type Command, type Options, UsageError } from "./command.js";
import { givenInputs, openSession, prepareDevice, SESSION_HELP, SESSION_OPTIONS } from "./model.js";
import { findOrigins, originLines } from "./non-finite.js";
import { duration, section, size, status, table } from "./terminal.js";

const SLOWEST_NODES = 15;

function wholeNumber(text: string): number {
  if (/^\d+$/.test(text.trim())) return Number(text);
  throw new UsageError(`a dimension is a whole number, not "${text}"`);
}

async function makeFeeds(inputs: readonly Port[], options: Options): Promise<Map<string, Value>> {
  const dims = inputs.flatMap((input) => (input.isTensor ? input.shape : []));
  const symbols = [...new Set(dims.filter((dim) => typeof dim === "string" && dim))] as string[];
  const sizes = new Map<string, number>();
  for (const [name, text] of options.pairs("dim", symbols)) sizes.set(name, wholeNumber(text));
  const names = inputs.map(({ name }) => name);
  const shapes = options.pairs("shape", names);
  const feeds = await givenInputs(inputs, options);
  // A file's shape gives the symbolic dimensions that it shares with other inputs.
  for (const input of inputs) {
    const given = feeds.get(input.name);
    if (!input.isTensor || !given || !("dims" in given)) continue;
    for (const [axis, dim] of input.shape.entries()) {
      if (dim && typeof dim === "string" && !sizes.has(dim)) sizes.set(dim, given.dims[axis]);
    }
  }
  for (const input of inputs.filter(({ name }) => !feeds.has(name))) {
    const shape = shapes.get(input.name)?.split(/[,x]/).map(wholeNumber);
    feeds.set(input.name, await sampleInput(input, shape ?? sampleShape(input, sizes)));
  }
  return feeds;
}

/** The time of each run, in rising order. It stops at `count` runs, or else after `seconds`. */
async function timeRuns(run: () => unknown, label: string, seconds: number, count?: number) {
  const times: number[] = [];
  const begin = performance.now();
  for (let shown = -Infinity; ; ) {
    const start = performance.now();
    const done = count ? times.length / count : (start - begin) / (1000 * seconds);
    if (times.length > 0 && !(done < 1)) return times.sort((a, b) => a - b);
    if (start - shown > 200) {
      status(`${label}: ${Math.floor(100 * Math.min(done || 0, 1))}%`);
      shown = start;
    }
    const before = performance.now();
    const running = run();
    // Waiting for a run that has ended would show in the time of a small model.
    if (running instanceof Promise) await running;
    times.push(performance.now() - before);
  }
}

/** For a node on the GPU, `duration` is only the time that it took to give the commands. */
const timeOf = ({ gpuTime, duration }: NodeProfile) => gpuTime ?? duration;

/** Nodes by falling time. One that ran several times, as in a Loop, has the sum. */
function slowestNodes(nodes: NodeProfile[]) {
  const sums = new Map<string, NodeProfile>();
  for (const node of nodes) {
    const key = `${node.op} ${node.name}`;
    sums.set(key, { ...node, duration: timeOf(node) + (sums.get(key)?.duration ?? 0) });
  }
  const total = nodes.reduce((sum, node) => sum + timeOf(node), 0) || 1;
  return [...sums.values()]
    .sort((a, b) => b.duration - a.duration)
    .slice(0, SLOWEST_NODES)
    .map(({ name, op, kernel, device, reason, duration: ms }) => ({
      name,
      op,
      kernel,
      device,
      reason,
      ms,
      share: ms / total,
    }));
}

export const bench: Command = {
  summary: "time a model, on made-up inputs unless files are given",
  operand: "MODEL",
  help: `  --dim NAME=SIZE     a symbolic dimension's size; by default 1
  --shape NAME=1,3,8  an input's whole shape
  --input NAME=FILE   an input from a .npy, .pb or .json file
  --seconds S         how long to time; by default 2, after a quarter of that to warm up
  --runs N            time this many runs instead
  --profile           also list the slowest nodes, and the first to give NaN or an infinity
${SESSION_HELP}`,
  options: {
    dim: { type: "string", multiple: true },
    shape: { type: "string", multiple: true },
    input: { type: "string", short: "i", multiple: true },
    seconds: { type: "string" },
    runs: { type: "string" },
    profile: { type: "boolean" },
    ...SESSION_OPTIONS,
  },

  async run(model, options) {
    const seconds = options.number("seconds") ?? 2;
    const count = options.count("runs");
    await prepareDevice(options);
    const bytesBefore = process.memoryUsage.rss();
    const start = performance.now();
    const { session, device, inputs } = await openSession(model, options);
    const loadMs = performance.now() - start;
    const feeds = Object.fromEntries(await makeFeeds(inputs, options));
    const run = () => (device.provider === "wasm" ? session.runSync(feeds) : session.run(feeds));

    const [firstRunMs] = await timeRuns(run, "First run", 0);
    const peakBytes = process.resourceUsage().maxRSS * 1024;
    await timeRuns(run, "Warming up", seconds / 4);
    const times = await timeRuns(run, "Timing", seconds, count);
    const [minMs, p10Ms, medianMs, p90Ms, maxMs] = [0, 0.1, 0.5, 0.9, 1].map(
      (share) => times[Math.round(share * (times.length - 1))],
    );
    const memory = { peakBytes, growthBytes: Math.max(peakBytes - bytesBefore, 0) };
    const profile = options.flag("profile") ? (await session.profile(feeds)).nodes : undefined;
    const nodes = profile && slowestNodes(profile);
    const origins = profile?.some(isFaulty) ? await findOrigins(model, session, feeds) : {};
    const described = Object.entries(feeds).map(([name, value]) => [name, describe(value)]);

    const timing = { loadMs, firstRunMs, runs: times.length, medianMs, minMs, p10Ms, p90Ms, maxMs };
    return {
      json: () =>
        JSON.stringify({
          inputs: Object.fromEntries(described),
          ...device,
          ...timing,
          memory,
          nodes,
          ...origins,
        }),
      lines: [
        ...table([
          ["Load", duration(loadMs)],
          ["First run", duration(firstRunMs)],
          ["Median", `${duration(medianMs)}, of ${times.length} runs`],
          [
            "Spread",
            `${duration(p10Ms)} to ${duration(p90Ms)}, from the 10th to the 90th percentile`,
          ],
          [
            "Memory",
            `${size(peakBytes)} at the peak, ${size(memory.growthBytes)} more than before loading`,
          ],
          device.adapter
            ? ["Provider", `webgpu, on ${device.adapter}`]
            : ["Threads", String(device.threads)],
        ]),
        ...section("Inputs", described),
        ...section(
          "Slowest nodes",
          (nodes ?? []).map(({ name, op, kernel, reason, ms, share }) => [
            duration(ms),
            `${(100 * share).toFixed(1)}%`,
            op,
            kernel,
            name,
            reason && `on the CPU: ${reason}`,
          ]),
        ),
        ...originLines(origins),
      ],
    };
  },
};
