// The small files that go with a model, such as its tokenizer. The library keeps the model itself.
import { clearCache } from "onnxlet";

const CACHE = "onnxlet-demo";

/** Pages on plain HTTP and some private windows have none. */
async function openCache(): Promise<Cache | undefined> {
  return globalThis.caches?.open(CACHE).catch(() => undefined);
}

export async function keptFile(address: string): Promise<Response | undefined> {
  return (await openCache())?.match(address);
}

export async function keepFile(address: string, file: Blob): Promise<void> {
  // A full disk only means downloading again next time.
  await (await openCache())?.put(address, new Response(file)).catch(() => {});
}

export async function forgetDownloads(): Promise<void> {
  await Promise.all([globalThis.caches?.delete(CACHE), clearCache()]);
}
