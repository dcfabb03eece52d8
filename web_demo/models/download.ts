// Downloads the files whose bytes the page needs itself, which the library does not hand out.
import { size } from "../page/figures.ts";
import type { Context, Step } from "../tasks/protocol.ts";

/** A server is not told which page asks. */
export function fetchDiscreetly(address: string, init?: RequestInit): Promise<Response> {
  return fetch(address, { ...init, referrerPolicy: "no-referrer" });
}

export function downloadStep(name: string, loaded: number, total = 0): Step {
  // The length of a compressed response is less than what arrives.
  if (loaded > total) return { text: `${name}, ${size(loaded)}` };
  return { text: `${name}, ${size(loaded)} of ${size(total)}`, share: loaded / total };
}

/** Call this in a worker, and end the worker to cancel. */
export async function download(address: string, name: string, { report }: Context): Promise<File> {
  const failure = (cause: string) => new Error(`the download of ${name} failed: ${cause}`);
  const { host } = new URL(address);
  report({ text: name });
  const response = await fetchDiscreetly(address).catch(() => {
    throw failure(`${host} cannot be reached, or does not let other sites read its files`);
  });
  if (!response.ok) throw failure(`${host} answered HTTP ${response.status}`);
  if (response.headers.get("content-type")?.startsWith("text/html")) {
    throw failure(`${host} sent a web page in its place`);
  }
  const total = Number(response.headers.get("content-length"));
  let loaded = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      output.enqueue(chunk);
      loaded += chunk.length;
      report(downloadStep(name, loaded, total));
    },
  });
  const blob = await new Response(response.body?.pipeThrough(counter)).blob().catch(() => {
    throw failure(`it broke off after ${size(loaded)}. Check the connection and the free space`);
  });
  return new File([blob], name);
}
