// One request for a file, by the caller's `fetch` or the host's, and what its answer says.
import { classOf, invalidInput, loadFailed, messageOf, type OnnxletError } from "../core/error.js";
import type { Watch } from "./watch.js";

/** Failures that may pass, each with the seconds that the server has asked to wait. */
export const passing = new WeakMap<object, number>();

export function passingFailure(message: string, cause?: unknown, seconds = 0): OnnxletError {
  const error = loadFailed(message, cause);
  passing.set(error, seconds);
  return error;
}

/**
 * Node has the reason one level down, and it may quote an address with its secrets. What a caller's
 * `fetch` throws may quote any header, so that is only named.
 */
export function reasonOf(error: unknown, { options }: Watch): string {
  if (options.fetch) return `${(error as Error)?.name ?? "an error"} from the option "fetch"`;
  return messageOf((error as Error)?.cause ?? error).replace(/\S*(\/\/|\?)\S+/g, "the address");
}

export async function request(address: string, name: string, watch: Watch, init?: RequestInit) {
  const { signal, options } = watch;
  // A file that we store is asked for anew, and need not be stored twice.
  const all = { signal, ...(options.cache && { cache: "no-store" as const }), ...init };
  let response: Response;
  try {
    response = await watch.until(Promise.resolve((options.fetch || fetch)(address, all)));
  } catch (cause) {
    signal?.throwIfAborted();
    const mayPass = (cause as Error)?.name === "TypeError" || !options.fetch;
    throw (mayPass ? passingFailure : loadFailed)(
      `cannot fetch ${name}: ${reasonOf(cause, watch)}. Check the address and the connection; a ` +
        "server on another origin must allow this one by CORS (Access-Control-Allow-Origin)",
      cause,
    );
  }
  if (typeof response?.ok === "boolean") return response;
  throw invalidInput(`the option "fetch" has given ${classOf(response)} in place of a Response`);
}

export function discard({ body }: Response): void {
  body?.cancel?.().catch(() => {});
}

const isBusy = (status: number) => status === 408 || status === 429 || status >= 500;

function refusalOf({ type, ok, status, bodyUsed, body }: Response, watch: Watch) {
  if (type === "opaque") return 'it is cross-origin and opaque; fetch it with CORS, not "no-cors"';
  if (bodyUsed || body?.locked) return "its body has been read already; pass a clone()";
  // Such as node-fetch's.
  if (body && !body.getReader) return "its body is no web stream; pass await arrayBuffer()";
  if (ok) return undefined;
  let advice = isBusy(status) ? "try again later" : "check the address";
  if (status === 401 || status === 403) {
    advice = watch.options.fetch
      ? 'check the credentials that the option "fetch" sends for this address'
      : 'pass the option "fetch", with a function that adds your credentials';
  }
  return `the server answered HTTP ${status}; ${advice}`;
}

/** Throws unless the response has a body to read. */
export function checkResponse(response: Response, name: string, watch: Watch): void {
  const refusal = refusalOf(response, watch);
  if (!refusal) return;
  discard(response);
  const message = `cannot load ${name}: ${refusal}`;
  if (!isBusy(response.status)) throw loadFailed(message);
  throw passingFailure(message, undefined, Number(response.headers.get("retry-after")) || 0);
}

/** The bytes that are to come, or 0 if the server has not told. */
export function lengthOf({ headers }: Response): number {
  return headers.has("content-encoding") ? 0 : Number(headers.get("content-length"));
}

/** What changes when the file does. It is empty if the server tells nothing of the kind. */
export function versionOf(response: Response, size = lengthOf(response)): string {
  const date = response.headers.get("last-modified");
  return response.headers.get("etag") || (date ? `${date} ${size}` : "");
}
