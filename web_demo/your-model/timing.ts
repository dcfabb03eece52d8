// Times a runtime. Both sides of the race go through this.
import type { Context } from "../tasks/protocol.ts";

const WARM_UP_MS = 300;
const TIMING_MS = 1000;
const FEWEST_SAMPLES = 3;
/** Browsers round the clock to as much as 1 ms, so short runs are timed several at once. */
const SHORTEST_SAMPLE_MS = 10;

/** In milliseconds. */
export interface Timing {
  load: number;
  firstRun: number;
  median: number;
  runs: number;
}

export async function timed<Result>(action: () => Promise<Result>): Promise<[Result, number]> {
  const started = performance.now();
  return [await action(), performance.now() - started];
}

/** Repeats `run` for at least so long, and gives the number of runs and the mean time. */
async function repeat(run: () => Promise<unknown>, milliseconds: number) {
  const started = performance.now();
  for (let runs = 1; ; runs++) {
    await run();
    const elapsed = performance.now() - started;
    if (elapsed >= milliseconds) return { runs, mean: elapsed / runs };
  }
}

export async function timeRuns<Outputs>(
  runtime: string,
  run: () => Promise<Outputs>,
  { report }: Context,
): Promise<{ outputs: Outputs } & Omit<Timing, "load">> {
  report({ text: `Warming up ${runtime}` });
  const [outputs, firstRun] = await timed(run);
  await repeat(run, WARM_UP_MS);
  const samples: number[] = [];
  let runs = 0;
  for (let spent = 0; spent < TIMING_MS || samples.length < FEWEST_SAMPLES; ) {
    const share = Math.min(spent / TIMING_MS, samples.length / FEWEST_SAMPLES);
    report({ text: `Timing ${runtime}`, share });
    const sample = await repeat(run, SHORTEST_SAMPLE_MS);
    samples.push(sample.mean);
    runs += sample.runs;
    spent += sample.runs * sample.mean;
  }
  return { outputs, firstRun, median: samples.sort((a, b) => a - b)[samples.length >> 1], runs };
}
