// Checks the options of a run.
import { warnOfUnknown } from "../core/env.js";
import { OnnxletError } from "../core/error.js";
import { checkWatchOptions } from "../load/options.js";
import type { RunOptions } from "./session-types.js";

const KNOWN: Record<keyof RunOptions, 0> = {
  signal: 0,
  resident: 0,
  consume: 0,
  activeLoraAdapters: 0,
  logSeverityLevel: 0,
  logVerbosityLevel: 0,
  terminate: 0,
  tag: 0,
  extra: 0,
};

export function noLora(): OnnxletError {
  return new OnnxletError("UNSUPPORTED", "there are no LoRA adapters; merge it into the model");
}

export function checkRunOptions(options: RunOptions): RunOptions {
  const { signal } = checkWatchOptions(options);
  if (signal) signal.throwIfAborted();
  warnOfUnknown(options, KNOWN, "a run's options");
  if (options.activeLoraAdapters?.length) throw noLora();
  return options;
}
