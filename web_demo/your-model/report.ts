// A run's figures in words, for the page and for pasting elsewhere.
import { duration, size } from "../page/figures.ts";
import type { Rival } from "./rival.ts";
import type { Timing } from "./timing.ts";
import type { Result } from "./worker.ts";

export function verdictOf(ours: Timing, rival: Rival | { failure: string }): string {
  if ("failure" in rival) return `onnxruntime-web did not run it: ${rival.failure}`;
  const { timing, largestDifference, differing } = rival;
  const ratio = timing.median / ours.median;
  const winner = ratio >= 1 ? "onnxlet" : "onnxruntime-web";
  const speed = `${winner} is ${Math.max(ratio, 1 / ratio).toFixed(2)} times as fast.`;
  if (largestDifference === 0) return `${speed} The outputs are equal.`;
  if (largestDifference === Infinity) return `${speed} The two disagree on ${differing}.`;
  const figure = largestDifference.toExponential(1);
  return `${speed} The largest difference between outputs is ${figure}, in ${differing}.`;
}

function timesOf({ median, firstRun, load }: Timing): string {
  return `median ${duration(median)}, first run ${duration(firstRun)}, load ${duration(load)}`;
}

export function reportOf(model: File, { timing, rival, place, version, inputs }: Result): string {
  const hasRaced = rival && "timing" in rival;
  return [
    `Model: ${model.name}, ${size(model.size)}`,
    `Inputs: ${inputs.join("; ") || "none"}`,
    `Ran on: ${place}`,
    `Browser: ${navigator.userAgent}`,
    `onnxlet ${version}: ${timesOf(timing)}`,
    ...(hasRaced ? [`onnxruntime-web ${rival.version}: ${timesOf(rival.timing)}`] : []),
    ...(rival ? [verdictOf(timing, rival)] : []),
  ].join("\n");
}
