// Downloads, which are kept in the browser's cache storage.
import { size } from "../page/figures.ts";
import type { Context } from "../tasks/protocol.ts";

const CACHE = "onnxlet-demo";

/** Pages on plain HTTP and some private windows have none. */
async function openCache(): Promise<Cache | undefined> {
  return globalThis.caches?.open(CACHE).catch(() => undefined);
}

export async function isDownloaded(address: string): Promise<boolean> {
  return (await (await openCache())?.match(address)) !== undefined;
}

export async function forgetDownload(address: string): Promise<void> {
  await (await openCache())?.delete(address);
}

export async function forgetAllDownloads(): Promise<void> {
  await globalThis.caches?.delete(CACHE);
}

async function fetchBlob(address: string, name: string, { report }: Context): Promise<Blob> {
  const failure = (cause: string) => new Error(`the download of ${name} failed: ${cause}`);
  const { host } = new URL(address);
  report({ text: name });
  const response = await fetch(address, { referrerPolicy: "no-referrer" }).catch(() => {
    throw failure(`${host} cannot be reached, or does not let other sites read its files`);
  });
  if (!response.ok) throw failure(`${host} answered HTTP ${response.status}`);
  if (response.headers.get("content-type")?.startsWith("text/html")) {
    throw failure(`${host} sent a web page in its place`);
  }
  const total = Number(response.headers.get("content-length"));
  let loaded = 0;
  let reported = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      output.enqueue(chunk);
      loaded += chunk.length;
      if (performance.now() - reported < 50) return;
      reported = performance.now();
      // The length of a compressed response is less than what arrives.
      if (loaded > total) report({ text: `${name}, ${size(loaded)}` });
      else report({ text: `${name}, ${size(loaded)} of ${size(total)}`, share: loaded / total });
    },
  });
  return new Response(response.body?.pipeThrough(counter)).blob().catch(() => {
    throw failure(`it broke off after ${size(loaded)}. Check the connection and the free space`);
  });
}

/** Call this in a worker, and end the worker to cancel. Only a whole file is kept. */
export async function download(address: string, name: string, context: Context): Promise<File> {
  const cache = await openCache();
  const kept = await cache?.match(address);
  const blob = await (kept?.blob() ?? fetchBlob(address, name, context));
  // A full disk only means downloading again next time.
  if (!kept) await cache?.put(address, new Response(blob)).catch(() => {});
  return new File([blob], name);
}
