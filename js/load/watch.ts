// A caller's hold on a load: its progress, cancelling, and how files are fetched.

import type { InspectOptions, Progress } from "../api/session-types.js";
import { host } from "../hosts/host.js";

/** How long a load that is being watched, or is on a page, keeps the thread at a time. */
const SLICE_MS = 15;

export class Watch {
  readonly signal: AbortSignal | undefined;
  readonly options: InspectOptions;
  #sliceStart = Date.now();

  constructor({ signal, onProgress, fetch, cache }: InspectOptions) {
    this.signal = signal || undefined;
    this.options = { onProgress: onProgress || undefined, fetch, cache };
    this.signal?.throwIfAborted();
  }

  report(phase: Progress["phase"], loaded: number, total: number | undefined): void {
    this.options.onProgress?.({ phase, loaded, total });
  }

  /** Now and then lets a page draw and the signal fire. Throws if it has. */
  async pace(): Promise<void> {
    const isWatched = this.signal || this.options.onProgress || host.isPage;
    if (isWatched && Date.now() - this.#sliceStart > SLICE_MS) {
      await host.pause();
      this.#sliceStart = Date.now();
    }
    this.signal?.throwIfAborted();
  }

  /** Settles as `promise` does, unless the signal fires first. */
  until<T>(promise: Promise<T>): Promise<T> {
    const { signal } = this;
    if (!signal) return promise;
    return new Promise((resolve, reject) => {
      const abort = () => reject(signal.reason);
      signal.addEventListener("abort", abort);
      promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
      if (signal.aborted) abort();
    });
  }
}
