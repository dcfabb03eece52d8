// The option `cache`: keeps downloads across visits, in the Cache API. Each model has a cache to
// itself, which holds its external data too. So the files of two versions never meet.
import { warnOnce } from "../core/env.js";
import { classOf, invalidInput, loadFailed } from "../core/error.js";
import { Download, type Remote } from "./download.js";
import { checkResponse, discard, passing, request, versionOf } from "./request.js";
import { blobSource, readBytes, type Source } from "./source.js";

const PREFIX = "onnxlet ";
const PIECE_BYTES = 1 << 20;

const keyOf = (address: string | URL) => new Request(address).url.replace(/#.*/s, "");
/** A message could quote the address. */
const kindOf = (error: unknown) => (error as Error)?.name;

/** Removes the stored files of the model at `url`, or those of all models. */
export async function clearCache(url?: string | URL): Promise<void> {
  if (url !== undefined && !["String", "URL"].includes(classOf(url))) {
    throw invalidInput(`found ${classOf(url)} where the address of a model belongs`);
  }
  try {
    if (typeof caches === "undefined") return;
    for (const name of await caches.keys()) {
      const isMeant = url === undefined ? name.startsWith(PREFIX) : name === PREFIX + keyOf(url);
      if (isMeant) await caches.delete(name);
    }
  } catch (cause) {
    throw loadFailed(`cannot clear the browser's storage: ${kindOf(cause)}`, cause);
  }
}

/** An entry appears only once all of its body has been read. */
function entryOf(source: Source, version: string): Response {
  let done = 0;
  const body = new ReadableStream({
    async pull(stream) {
      if (done >= source.size) return stream.close();
      stream.enqueue(await readBytes(source, done, PIECE_BYTES));
      done += PIECE_BYTES;
    },
  });
  return new Response(body, { headers: { version, size: String(source.size) } });
}

/** The stored files of one load. */
export class Storage {
  /** The model's cache, unless the model has no address. */
  #own: Cache | undefined;
  /** Whether the stored model was taken without the server's word. */
  #isOffline = false;
  readonly #used: string[] = [];

  async open(remote: Remote, isModel: boolean): Promise<Source> {
    const { address = "", name, watch } = remote;
    // A load goes on without storage that is absent, denied or full.
    const attempt = <T>(action: () => Promise<T>) =>
      watch.until(
        action().catch((error) => {
          const reason = "caches" in globalThis ? kindOf(error) : "it needs a page under HTTPS";
          warnOnce(`cannot keep ${name} in the browser's storage (${reason}), and so downloads it`);
        }),
      );
    const openCache = async () => {
      const cache = (!isModel && this.#own) || (await caches.open(PREFIX + keyOf(address)));
      if (isModel) this.#own = cache;
      return cache;
    };
    this.#used.push(address);
    const stored = await attempt(async () => {
      const entry = await (await openCache()).match(address);
      const blob = await entry?.blob();
      if (!blob || String(blob.size) !== entry?.headers.get("size")) return undefined;
      return { source: blobSource(blob), version: entry.headers.get("version") };
    });
    if (this.#isOffline) {
      if (stored) return stored.source;
      throw loadFailed(`${name} is not stored, and the server cannot be reached; try again online`);
    }

    let response: Response | undefined;
    // Signed addresses refuse HEAD, so the file itself is asked for too.
    for (const method of stored ? ["HEAD", "GET"] : []) {
      try {
        response = await request(address, name, watch, { method });
        checkResponse(response, name, watch);
        if (!stored?.version || versionOf(response) !== stored.version) continue;
        discard(response);
        return stored.source;
      } catch (error) {
        watch.signal?.throwIfAborted();
        if (method === "HEAD") continue;
        if (!stored || !passing.has(error as object)) throw error;
        this.#isOffline = isModel;
        return stored.source;
      }
    }

    const download = await new Download(remote).complete(response);
    const source = download.source();
    await attempt(async () => {
      if (isModel) await caches.delete(PREFIX + keyOf(address));
      const cache = await openCache();
      await cache.delete(address);
      await cache.put(address, entryOf(source, download.version));
    });
    return source;
  }

  /** A file that has proved to be wrong must not be served again. */
  async forget(): Promise<void> {
    for (const address of this.#used) await clearCache(address).catch(() => {});
  }
}
