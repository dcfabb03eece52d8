// Pages and their workers.
import { type Host, host, pauseByMessage } from "./host.js";

/** workers/web-thread.ts, bundled. */
declare const WEB_THREAD_SCRIPT: string;

/** `import()`, with the comments that have bundlers leave it alone. Minifying would drop those. */
declare function UNBUNDLED_IMPORT(address: string): Promise<never>;

/** A bundler that split a chunk off for an import could no longer build a classic worker. */
export const importAsIs = (address: string) => UNBUNDLED_IMPORT(address);

/** Resolves when the worker first speaks. */
function started(worker: Worker, greeting?: unknown): Promise<Worker> {
  return new Promise((resolve, reject) => {
    worker.onmessage = () => resolve(worker);
    worker.onerror = (event) => {
      event.preventDefault();
      worker.terminate();
      reject(new Error(event.message || "its script is missing, or the page's CSP forbids it"));
    };
    if (greeting) worker.postMessage(greeting);
  });
}

/** Some bundlers make `import.meta.url` a file: address, which tells nothing. */
function isOnAnotherOrigin(): boolean {
  return import.meta.url.startsWith("http") && new URL(import.meta.url).origin !== location.origin;
}

/**
 * Starts a worker from its file. If that fails, or cannot work since the file is on another origin,
 * it starts from `script`, through a blob: address.
 */
export async function startWorker(
  fromFile: () => Worker,
  script: () => string | Promise<string>,
  greeting?: unknown,
): Promise<Worker> {
  try {
    if (!isOnAnotherOrigin()) return await started(fromFile(), greeting);
  } catch {
    // The second way's error is the one reported.
  }
  const address = URL.createObjectURL(new Blob([await script()], { type: "text/javascript" }));
  try {
    return await started(new Worker(address, { type: "module" }), greeting);
  } finally {
    URL.revokeObjectURL(address);
  }
}

export const webHost: Partial<Host> = {
  threads: {
    cores: async () =>
      globalThis.crossOriginIsolated && typeof Worker === "function"
        ? navigator.hardwareConcurrency
        : undefined,
    mayBlock: !host.isPage,
    // Bundlers find a worker's file by this very spelling.
    start: (seat) =>
      startWorker(
        () => new Worker(new URL("./onnxlet-thread.js", import.meta.url), { type: "module" }),
        () => WEB_THREAD_SCRIPT,
        seat,
      ),
  },
  pause: pauseByMessage,
};
