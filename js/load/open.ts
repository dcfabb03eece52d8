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
import { request, spool } from "./download.js";
import { blobSource, memorySource, type Source } from "./source.js";
import type { Watch } from "./watch.js";

export interface OpenFile extends Source {
  /** For messages: `the model "a.onnx"`. */
  readonly name: string;
  /** Where it came from, if that is known. */
  readonly path?: string;
  readonly url?: string;
}

/** Calls `action`, and reports a failure as one to read the file of this name. */
export async function reading<T>(name: string, action: () => T | Promise<T>): Promise<T> {
  try {
    return await action();
  } catch (cause) {
    if (cause instanceof OnnxletError) throw cause;
    throw loadFailed(`cannot read ${name}: ${messageOf(cause)}`, cause);
  }
}

function named(source: Source, name: string, origin?: { path?: string; url?: string }): OpenFile {
  const read: Source["read"] = (...range) => reading(name, () => source.read(...range));
  return { ...source, ...origin, name, read };
}

/** An address's query and password may be secrets, which messages leave out. */
function nameOfUrl(role: string, url: string): string {
  const shown = url.replace(/[?#].*/s, "").replace(/\/\/[^/]*@/, "//");
  return `${role} ${quoted(shown)}`;
}

async function openAddress(address: string, role: string, watch: Watch): Promise<OpenFile> {
  const { files } = host;
  const path = await reading(`${role} ${quoted(address)}`, () => files?.pathOf(address));
  if (files && path !== undefined) {
    const name = `${role} ${quoted(path)}`;
    return named(await reading(name, () => files.open(path)), name, { path });
  }
  const name = nameOfUrl(role, address);
  // External data lies beside the address that was asked for, not beside a redirect's.
  return named(await spool(await request(address, name, watch), name, watch), name, {
    url: address,
  });
}

/** Messages call it by its `role`, "the model", and by its address or else by `label`. */
export async function open(
  given: ModelSource,
  role: string,
  watch: Watch,
  label = (given as File)?.name,
): Promise<OpenFile> {
  const kind = classOf(given);
  if (kind === "String" || kind === "URL") return openAddress(String(given), role, watch);
  const name = typeof label === "string" && label ? `${role} ${quoted(label)}` : role;
  if (kind === "Response") {
    const { url } = given as Response;
    const shown = url ? nameOfUrl(role, url) : name;
    return named(await spool(given as Response, shown, watch), shown, { url });
  }
  if (kind === "Blob" || kind === "File") return named(blobSource(given as Blob), name);
  if (ArrayBuffer.isView(given) || kind.endsWith("ArrayBuffer")) {
    return named(memorySource([await reading(name, () => bytesOf(given as ArrayBuffer))]), name);
  }
  throw invalidInput(
    `found ${kind} where ${role} belongs; ` +
      (kind === "Promise" ? "await it first" : "give bytes, a URL, a path, a Blob or a Response"),
  );
}
