// Makes a source of whatever a caller gives as a file.

import type { ModelSource } from "../api/session-types.js";
import { bytesOf } from "../core/bytes.js";
import {
  classOf,
  invalidInput,
  loadFailed,
  messageOf,
  OnnxletError,
  quoted,
} from "../core/error.js";
import { host } from "../hosts/host.js";
import { Download, type Remote } from "./download.js";
import { MEMORY_BYTES } from "./room.js";
import { blobSource, isLocalUrl, memorySource, type Source } from "./source.js";
import type { Storage } from "./storage.js";
import type { Watch } from "./watch.js";

export interface OpenFile extends Source {
  /** For messages: `the model "a.onnx"`. */
  readonly name: string;
  /** Where it came from, if that is known. */
  readonly path?: string;
  readonly url?: string;
  /** Whether `url` is where a redirect has led, and not what the caller asked for. */
  readonly isRedirected?: boolean;
  /** Whether a user has picked it, so that no server is to blame for it. */
  readonly isOnDisk?: boolean;
}

/** What the files of one load have in common. */
export interface Access {
  watch: Watch;
  /** Absent without the option `cache`. */
  storage?: Storage;
}

export const MODEL = "the model";

/** Calls `action`, and reports a failure as one to read the file of this name. */
export async function reading<T>(name: string, action: () => T | Promise<T>): Promise<T> {
  try {
    return await action();
  } catch (cause) {
    if (cause instanceof OnnxletError) throw cause;
    throw loadFailed(`cannot read ${name}: ${messageOf(cause)}`, cause);
  }
}

function named(source: Source, name: string, origin?: Partial<OpenFile>): OpenFile {
  const read: Source["read"] = (...range) => reading(name, () => source.read(...range));
  return { ...source, ...origin, name, read };
}

/** An address's query and password may be secrets, which messages leave out. */
function nameOfUrl(role: string, url: string): string {
  const shown = url.replace(/[?#].*/s, "").replace(/\/\/[^/]*@/, "//");
  return `${role} ${quoted(shown)}`;
}

/** A file of weights may serve other models too, and this one need only a part of it. */
function remoteOf(role: string, name: string, { watch }: Access): Remote {
  return { name, watch, mostBytes: role === MODEL ? MEMORY_BYTES : Infinity };
}

async function openAddress(address: string, role: string, access: Access): Promise<OpenFile> {
  const { files } = host;
  const path = await reading(`${role} ${quoted(address)}`, () => files?.pathOf(address));
  if (files && path !== undefined) {
    const name = `${role} ${quoted(path)}`;
    return named(await reading(name, () => files.open(path)), name, { path, isOnDisk: true });
  }
  const remote = { ...remoteOf(role, nameOfUrl(role, address), access), address };
  const source =
    access.storage && !isLocalUrl(address)
      ? await access.storage.open(remote, role === MODEL)
      : (await new Download(remote).complete()).source();
  // External data lies beside the address that was asked for, not beside a redirect's.
  return named(source, remote.name, { url: address });
}

/** Messages call it by its `role`, "the model", and by its address or else by `label`. */
export async function open(
  given: ModelSource,
  role: string,
  access: Access,
  label = (given as File)?.name,
): Promise<OpenFile> {
  const kind = classOf(given);
  if (kind === "String" || kind === "URL") return openAddress(String(given), role, access);
  const name = typeof label === "string" && label ? `${role} ${quoted(label)}` : role;
  if (kind === "Response") {
    const { url, redirected: isRedirected } = given as Response;
    const remote = remoteOf(role, url ? nameOfUrl(role, url) : name, access);
    const download = await new Download(remote).complete(given as Response);
    return named(download.source(), remote.name, { url, isRedirected });
  }
  if (kind === "Blob" || kind === "File") {
    return named(blobSource(given as Blob), name, { isOnDisk: kind === "File" });
  }
  if (ArrayBuffer.isView(given) || kind.endsWith("ArrayBuffer")) {
    return named(memorySource(await reading(name, () => bytesOf(given as ArrayBuffer))), name);
  }
  throw invalidInput(
    `found ${kind} where ${role} belongs; ` +
      (kind === "Promise" ? "await it first" : "give bytes, a URL, a path, a Blob or a Response"),
  );
}
