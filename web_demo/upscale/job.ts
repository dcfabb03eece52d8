// The page's side of worker.ts.
import type { Job, Report, Result } from "./worker.ts";

/** Each picture gets a worker of its own: ending it cancels the work and returns all its memory. */
export function upscaleInWorker(
  file: Blob,
  signal: AbortSignal,
  onProgress: (share: number) => void,
): Promise<Result> {
  const worker = new Worker("upscale-worker.js", { type: "module" });
  const model = new URL("assets/upscaler.onnx", document.baseURI).href;
  return new Promise<Result>((resolve, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason));
    worker.addEventListener("error", ({ message }) => {
      reject(new Error(message ?? "the worker's script could not be loaded"));
    });
    worker.addEventListener("message", ({ data }: MessageEvent<Report>) => {
      if ("share" in data) onProgress(data.share);
      else if ("result" in data) resolve(data.result);
      else reject(new Error(data.error));
    });
    worker.postMessage({ file, model } satisfies Job);
  }).finally(() => worker.terminate());
}
