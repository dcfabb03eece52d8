// A caller's hold on a load: its progress, and cancelling.

import type { InspectOptions, Progress } from "../api/session-types.js";
import { host } from "../hosts/host.js";

/** How long a load that is being watched keeps the thread at a time. */
const SLICE_MS = 15;

export class Watch {
  readonly signal: AbortSignal | undefined;
  readonly #onProgress: InspectOptions["onProgress"];
  #sliceStart = Date.now();

  constructor({ signal, onProgress }: InspectOptions) {
    this.signal = signal || undefined;
    this.#onProgress = onProgress || undefined;
    this.signal?.throwIfAborted();
  }

  report(phase: Progress["phase"], loaded: number, total: number | undefined): void {
    this.#onProgress?.({ phase, loaded, total });
  }

  /** Now and then lets a page draw and the signal fire. Throws if it has. */
  async pace(): Promise<void> {
    if ((this.signal || this.#onProgress) && Date.now() - this.#sliceStart > SLICE_MS) {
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
