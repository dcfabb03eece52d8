// WebGPU reports its errors late, and goes on as if nothing had happened. This turns them into ours.

import type { ErrorCode, OnnxletError } from "../core/error.js";

/** This script is fetched apart from the library, and must throw that one's class. */
export type ErrorClass = typeof OnnxletError;

const SCOPES: [GPUErrorFilter, ErrorCode, string][] = [
  ["out-of-memory", "OUT_OF_MEMORY", "the GPU is out of memory"],
  ["internal", "GPU_FAILED", "the GPU's driver has failed"],
  ["validation", "GPU_FAILED", "the GPU refuses a command"],
];

export class Failures {
  /** Set once the device is lost. */
  lost: OnnxletError | undefined;
  readonly #device: GPUDevice;
  readonly #Error: ErrorClass;

  constructor(device: GPUDevice, errorClass: ErrorClass) {
    this.#device = device;
    this.#Error = errorClass;
    device.lost.then(({ reason, message }) => {
      const cause = `the GPU device is lost (${message || reason})`;
      this.lost = new errorClass("DEVICE_LOST", `${cause}; create the session again`);
    });
  }

  /** It asks the device, since one that was destroyed just now tells so only in a later task. */
  async isLost(): Promise<boolean> {
    await this.watch(() => {})[1].catch(() => {});
    return this.lost !== undefined;
  }

  /** The error to throw for what WebGPU threw while we were `doing` something. */
  of(cause: unknown, doing: string): OnnxletError {
    if (this.lost) return this.lost;
    const code = cause instanceof this.#Error ? cause.code : "GPU_FAILED";
    return new this.#Error(code, `${doing}: ${(cause as Error)?.message}`, { cause });
  }

  /** Calls `work`, and gives its result with a promise that rejects if WebGPU finds fault with it. */
  watch<T>(work: () => T): [result: T, checked: Promise<void>] {
    for (const [filter] of SCOPES) this.#device.pushErrorScope(filter);
    let result: T;
    let checked: Promise<void>;
    try {
      result = work();
    } finally {
      checked = this.#check(SCOPES.map(() => this.#device.popErrorScope()).reverse());
      checked.catch(() => {});
    }
    return [result, checked];
  }

  /** A buffer that could not be made spoils the commands that use it, so that error comes first. */
  async #check(popped: Promise<GPUError | null>[]): Promise<void> {
    const errors = await Promise.all(popped).catch((cause) => {
      throw this.of(cause, "the GPU does not answer");
    });
    if (this.lost) throw this.lost;
    for (const [index, error] of errors.entries()) {
      const [, code, text] = SCOPES[index];
      if (error) throw new this.#Error(code, `${text}: ${error.message}`, { cause: error });
    }
  }
}
