// onnxruntime's exports for what onnxlet lacks. A module that imports a missing name would not load.
import { warnOnce } from "../core/env.js";
import { shown } from "../core/error.js";
import { noLora } from "./run-options.js";

export class LoraAdapter {
  /** It rejects with UNSUPPORTED. */
  static async create(_source: string | Uint8Array): Promise<LoraAdapter> {
    throw noLora();
  }

  async release(): Promise<void> {}
}

/** It only warns: sessions run on onnxlet's own runtime. */
export function registerBackend(name: string, _backend: unknown, _priority: number): void {
  warnOnce(`ignoring the back end ${shown(name)}, since onnxlet runs only its own`);
}

/** It does nothing: see a session's `profile`. */
const trace = (..._labels: (string | undefined)[]): void => {};

export const TRACE = trace;
export const TRACE_EVENT_BEGIN = trace;
export const TRACE_EVENT_END = trace;
export const TRACE_FUNC_BEGIN = trace;
export const TRACE_FUNC_END = trace;
