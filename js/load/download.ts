// Spools a URL or a Response. It cannot be loaded as it comes: in a model's file the opsets and
// inputs follow the weights.
import { loadFailed, messageOf } from "../core/error.js";
import { memorySource, type Source } from "./source.js";
import type { Watch } from "./watch.js";

/** Node has the reason one level down, and it may quote an address with its secrets. */
function reasonOf(error: unknown): string {
  return messageOf((error as Error)?.cause ?? error).replace(/\S*(\/\/|\?)\S+/g, "the address");
}

export async function request(address: string, name: string, watch: Watch): Promise<Response> {
  try {
    return await fetch(address, { signal: watch.signal });
  } catch (cause) {
    watch.signal?.throwIfAborted();
    throw loadFailed(
      `cannot fetch ${name}: ${reasonOf(cause)}. Check the address and the connection; a server on ` +
        "another origin must allow this one by CORS (Access-Control-Allow-Origin)",
      cause,
    );
  }
}

function refusalOf({ type, ok, status, bodyUsed, body }: Response): string | undefined {
  if (type === "opaque") return 'it is cross-origin and opaque; fetch it with CORS, not "no-cors"';
  if (bodyUsed || body?.locked) return "its body has been read already; pass a clone()";
  // Such as node-fetch's.
  if (body && !body.getReader) return "its body is no web stream; pass await arrayBuffer()";
  if (ok) return undefined;
  const advice = [401, 403].includes(status)
    ? "fetch it with credentials, and pass the Response"
    : status === 429 || status >= 500
      ? "try again later"
      : "check the address";
  return `the server answered HTTP ${status}; ${advice}`;
}

export async function spool(response: Response, name: string, watch: Watch): Promise<Source> {
  const refusal = refusalOf(response);
  if (refusal) {
    response.body?.cancel?.().catch(() => {});
    throw loadFailed(`cannot load ${name}: ${refusal}`);
  }
  const { headers } = response;
  const stated = headers.has("content-encoding") ? 0 : Number(headers.get("content-length"));
  const reader = response.body?.getReader();
  const chunks: Uint8Array[] = [];
  let loaded = 0;
  const cutOff = (cause?: unknown) =>
    loadFailed(
      `the download of ${name} was cut off after ${loaded}${stated ? ` of ${stated}` : ""} ` +
        `bytes${cause ? ` (${reasonOf(cause)})` : ""}; try again`,
      cause,
    );
  try {
    while (reader) {
      const reading = reader.read().catch((cause) => Promise.reject(cutOff(cause)));
      const { done, value } = await watch.until(reading);
      if (done) break;
      if (value.length > 0) chunks.push(value);
      loaded += value.length;
      watch.report("download", loaded, stated && loaded <= stated ? stated : undefined);
      await watch.pace();
    }
  } catch (error) {
    reader?.cancel().catch(() => {});
    watch.signal?.throwIfAborted();
    throw error;
  }
  // Another origin may compress without a script seeing it, and then its length tells nothing.
  if (loaded < stated && response.type !== "cors") throw cutOff();
  if (loaded !== stated) watch.report("download", loaded, loaded);
  return memorySource(chunks);
}
