// Checks the arguments of InferenceSession.create.
import { classOf, invalidInput, listed, OnnxletError, quoted } from "../error.js";
import type { InspectOptions, ModelSource, SessionOptions } from "../session-types.js";

const LEVELS = ["disabled", "basic", "extended", "layout", "all"];

export function checkWatchOptions<T extends InspectOptions>(options: T): T {
  if (typeof options !== "object") {
    throw invalidInput(`found ${classOf(options)} where an object of options belongs`);
  }
  const { signal, onProgress } = options;
  if (signal && !(typeof signal.throwIfAborted === "function" && "addEventListener" in signal)) {
    throw invalidInput("signal must be an AbortSignal, such as controller.signal");
  }
  if (onProgress && typeof onProgress !== "function") {
    throw invalidInput("onProgress must be a function");
  }
  return options;
}

function checkOptions(options: SessionOptions): SessionOptions {
  checkWatchOptions(options);
  const { executionProviders, externalData, graphOptimizationLevel: level } = options;
  for (const [name, list] of Object.entries({ executionProviders, externalData })) {
    if (list && !Array.isArray(list)) throw invalidInput(`${name} must be an array`);
  }
  for (const entry of externalData ?? []) {
    if (typeof entry === "string" || (typeof entry?.path === "string" && entry.data)) continue;
    throw invalidInput("each entry of externalData must be an address, or { path, data }");
  }
  const providers = (executionProviders ?? []).map((each) =>
    String(typeof each === "object" ? each?.name : each),
  );
  if (providers.length > 0 && !providers.includes("wasm") && !providers.includes("cpu")) {
    throw new OnnxletError(
      "UNSUPPORTED",
      `executionProviders has only ${listed(providers)}, and onnxlet runs on the CPU; ` +
        'add "wasm" to the list, or leave the option out',
    );
  }
  if (level !== undefined && !LEVELS.includes(level)) {
    throw invalidInput(
      `graphOptimizationLevel ${quoted(String(level))} is not among ${listed(LEVELS)}`,
    );
  }
  for (const [name, size] of Object.entries(options.freeDimensionOverrides ?? {})) {
    if (Number.isSafeInteger(size) && size >= 0) continue;
    throw invalidInput(
      `freeDimensionOverrides needs a whole number of 0 or more for ${quoted(name)}`,
    );
  }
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
  const { byteLength } = model as ArrayBuffer;
  const size = typeof length === "number" ? length : byteLength - offset;
  if (![offset, size, byteLength - offset - size].every((n) => Number.isInteger(n) && n >= 0)) {
    throw invalidInput(`${size} bytes at ${offset} do not lie within a buffer of ${byteLength}`);
  }
  const options = rest.find((argument) => typeof argument === "object");
  // A detached buffer takes no view.
  const part = byteLength ? new Uint8Array(model as ArrayBuffer, offset, size) : model;
  return [part, checkOptions(options ?? {})];
}
