// A run's figures in words, for the page and for pasting elsewhere.
import { duration, size } from "../page/figures.ts";
import type { Timing } from "./timing.ts";
import type { Race, Result } from "./worker.ts";

export function verdictOf(ours: Timing, rival: Race): string {
  if ("failure" in rival) return `onnxruntime-web did not run it: ${rival.failure}`;
  const { timing, agreement } = rival;
  const ratio = timing.median / ours.median;
  const winner = ratio >= 1 ? "onnxlet" : "onnxruntime-web";
  const speed = `${winner} is ${Math.max(ratio, 1 / ratio).toFixed(2)} times as fast.`;
  return `${speed} ${agreement.text}`;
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
