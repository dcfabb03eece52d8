// What it takes to load a model again, so that inputs which have initializers can be fed. The first
// load has made constants of those, and the optimizer may have folded them into any other weight.

import type { ModelSource, SessionOptions } from "../api/session-types.js";
import { bytesOf } from "../core/bytes.js";
import { invalidInput } from "../core/error.js";

/** Larger bytes are held only while the caller holds them. */
const KEPT_BYTES = 1 << 20;

/** A file, in a form that can be opened again and that keeps no large bytes alive. */
function held(data: ModelSource, path = "") {
  if (!((data as ArrayBuffer).byteLength > KEPT_BYTES)) {
    return { path, data: (data as Response).url || data };
  }
  const { buffer, byteOffset, byteLength } = bytesOf(data as ArrayBuffer);
  const weak = new WeakRef(buffer);
  return {
    path,
    get data() {
      const found = weak.deref();
      if (found) return new Uint8Array(found, byteOffset, byteLength);
      throw invalidInput("to feed an initializer, keep the model's bytes");
    },
  };
}

export type Reload = [model: { data: ModelSource }, options: SessionOptions];

export function reloadOf(model: ModelSource, options: SessionOptions): Reload {
  const externalData = (options.externalData || []).map((file) =>
    typeof file === "string" ? file : held(file.data, file.path),
  );
  return [held(model), { ...options, externalData, signal: undefined, onProgress: undefined }];
}
