// Checks the arguments of InferenceSession.create.

import type { InspectOptions, ModelSource, SessionOptions } from "../api/session-types.js";
import { warnOfUnknown } from "../core/env.js";
import { checkObject, classOf, invalidInput, oneOf, quoted, shown } from "../core/error.js";

const LEVELS = ["disabled", "basic", "extended", "layout", "all"];
const KNOWN: Record<keyof SessionOptions, 0> = {
  onProgress: 0,
  signal: 0,
  cache: 0,
  fetch: 0,
  executionProviders: 0,
  externalData: 0,
  extraOutputs: 0,
  freeDimensionOverrides: 0,
  graphOptimizationLevel: 0,
  int8Activations: 0,
  intraOpNumThreads: 0,
  interOpNumThreads: 0,
  enableCpuMemArena: 0,
  enableMemPattern: 0,
  executionMode: 0,
  optimizedModelFilePath: 0,
  enableProfiling: 0,
  profileFilePrefix: 0,
  logId: 0,
  logSeverityLevel: 0,
  logVerbosityLevel: 0,
  preferredOutputLocation: 0,
  enableGraphCapture: 0,
  epContextDataRead: 0,
  extra: 0,
};

export function checkWatchOptions<T extends InspectOptions>(options: T): T {
  const { signal, onProgress, fetch, cache } = checkObject(options, "options");
  if (signal && !(typeof signal.throwIfAborted === "function" && "addEventListener" in signal)) {
    throw invalidInput("signal must be an AbortSignal, such as controller.signal");
  }
  if (onProgress && typeof onProgress !== "function") {
    throw invalidInput("onProgress must be a function");
  }
  if (fetch && typeof fetch !== "function") throw invalidInput("fetch must be a function");
  if (cache && cache !== true) throw invalidInput(`cache is ${shown(cache)}; give true or false`);
  return options;
}

function checkSizes(sizes: object): void {
  if (classOf(sizes) !== "Object") {
    throw invalidInput(`freeDimensionOverrides is ${shown(sizes)}; write it as in { batch: 1 }`);
  }
  for (const [name, size] of Object.entries(sizes)) {
    if (Number.isSafeInteger(size) && size >= 0) continue;
    throw invalidInput(
      `freeDimensionOverrides needs a whole number of 0 or more for ${quoted(name)}`,
    );
  }
}

function checkOptions(options: SessionOptions): SessionOptions {
  warnOfUnknown(checkWatchOptions(options), KNOWN, "a session's options");
  const { executionProviders, externalData, extraOutputs, graphOptimizationLevel: level } = options;
  for (const [name, list] of Object.entries({ executionProviders, externalData, extraOutputs })) {
    if (list && !Array.isArray(list)) throw invalidInput(`${name} must be an array`);
  }
  for (const entry of externalData || []) {
    if (typeof entry === "string" || (typeof entry?.path === "string" && entry.data)) continue;
    throw invalidInput("each entry of externalData must be an address, or { path, data }");
  }
  if (level !== undefined) oneOf(LEVELS, level, "graphOptimizationLevel");
  checkSizes(options.freeDimensionOverrides || {});
  return options;
}

/** Resolves the form (buffer, byteOffset, byteLength, options). */
export function createArguments(
  model: ModelSource,
  rest: unknown[],
): [ModelSource, SessionOptions] {
  const [offset, length] = rest;
  if (typeof offset !== "number" || !classOf(model).endsWith("ArrayBuffer")) {
    return [model, checkOptions(offset ?? {})];
  }
  if (!["number", "object", "undefined"].includes(typeof length)) {
    throw invalidInput(`byteLength is ${shown(length)}, and must be a number`);
  }
  const { byteLength } = model as ArrayBuffer;
  const size = typeof length === "number" ? length : byteLength - offset;
  if (![offset, size, byteLength - offset - size].every((n) => Number.isInteger(n) && n >= 0)) {
    throw invalidInput(`${size} bytes at ${offset} do not lie within a buffer of ${byteLength}`);
  }
  const options = rest.slice(1).find((argument) => argument && typeof argument !== "number");
  // A detached buffer takes no view.
  const part = byteLength ? new Uint8Array(model as ArrayBuffer, offset, size) : model;
  return [part, checkOptions(options ?? {})];
}
