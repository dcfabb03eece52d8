// Finds the files that a model's tensors name: among the caller's, or else beside the model.

import type { ExternalDataFileType, ModelSource } from "../api/session-types.js";
import { loadFailed, OnnxletError, quoted } from "../core/error.js";
import { utf8OfCharacters } from "../core/text.js";
import { host } from "../hosts/host.js";
import type { Read } from "../runners/runner.js";
import { type Access, type OpenFile, open, reading } from "./open.js";
import { isLocalUrl } from "./source.js";
import { refuseShortWeights, refuseStandIn } from "./wrong-file.js";

const ROLE = "the external data";
/** Tensors may share their bytes, but a small file must not stand for gigabytes of weights. */
const MAX_REREADS = 8;
const FREE_REREAD_BYTES = 2 ** 28;

/** The path with "/" between its parts, and "." and ".." resolved as far as they can be. */
function normalised(path: string): string {
  const parts: string[] = [];
  for (const part of path.split(/[\\/]/)) {
    if (part === ".." && parts.length > 0 && parts.at(-1) !== "..") parts.pop();
    else if (part !== "." && part !== "") parts.push(part);
  }
  return (/^[\\/]/.test(path) ? "/" : "") + parts.join("/");
}

function howToGive(name: string): string {
  return `give it as externalData: [{ path: ${quoted(name)}, data }]`;
}

function outsideError(name: string): OnnxletError {
  return new OnnxletError(
    "INVALID_MODEL",
    `${ROLE} ${quoted(name)} is outside the model's folder; if you trust it, ${howToGive(name)}`,
  );
}

function redirectedError(name: string, cause?: unknown): OnnxletError {
  return loadFailed(
    `cannot find ${ROLE} ${quoted(name)}, since the model's Response was redirected and does not ` +
      `tell from where; pass the model's address and the option "fetch", or ${howToGive(name)}`,
    cause,
  );
}

export class ModelFiles {
  readonly #model: OpenFile;
  readonly #given: readonly ExternalDataFileType[];
  readonly #access: Access;
  readonly #opened = new Map<string, OpenFile>();
  #last: OpenFile | undefined;
  #bytesRead = 0;
  /** Of the model and the files that were opened so far. */
  size: number;

  constructor(model: OpenFile, given: readonly ExternalDataFileType[], access: Access) {
    this.#model = model;
    this.#given = given;
    this.#access = access;
    this.size = model.size;
  }

  /** The file that holds all the bytes of this read. */
  async fileFor({ file: name, offset, length, tensor }: Read): Promise<OpenFile> {
    const file = name ? await this.#open(normalised(name)) : this.#model;
    // Some exporters give each tensor a file, and a process may hold only so many open.
    if (this.#last !== file) this.#last?.close?.();
    this.#last = file;
    if (offset + length > file.size) {
      const end = `tensor ${quoted(tensor)} ends at ${offset + length}`;
      await refuseShortWeights(file, `it has ${file.size} bytes, and ${end}`);
    }
    this.#bytesRead += length;
    if (this.#bytesRead <= FREE_REREAD_BYTES + MAX_REREADS * this.size) return file;
    const message = `a model's tensors may cover its files at most ${MAX_REREADS} times over`;
    throw new OnnxletError("LIMIT", message);
  }

  close(): void {
    for (const file of this.#opened.values()) file.close?.();
  }

  async #open(name: string): Promise<OpenFile> {
    const known = this.#opened.get(name);
    if (known) return known;
    const given = this.#amongGiven(name);
    const source = given ?? (await this.#besideModel(name));
    const file = await open(source, ROLE, this.#access, name).catch((error) => {
      const isGuess = !given && this.#model.isRedirected && error?.code === "LOAD_FAILED";
      throw isGuess ? redirectedError(name, error) : error;
    });
    this.#opened.set(name, file);
    this.size += file.size;
    await refuseStandIn(file);
    return file;
  }

  /** An entry that is just an address stands for the name that it ends in. */
  #amongGiven(name: string): ModelSource | undefined {
    for (const entry of this.#given) {
      if (typeof entry !== "string") {
        if (normalised(entry.path) === name) return entry.data;
      } else {
        const path = `/${normalised(entry.replace(/\?.*/s, ""))}`;
        if ([path, utf8OfCharacters(unescape(path))].some((each) => each.endsWith(`/${name}`)))
          return entry;
      }
    }
  }

  async #besideModel(name: string): Promise<string> {
    if (/^(\/|[a-z]:|\.\.(\/|$))/i.test(name)) throw outsideError(name);
    const { path, url, isRedirected } = this.#model;
    // The caller's `fetch` is not to add its credentials for an address that the caller never gave.
    if (isRedirected && this.#access.watch.options.fetch) throw redirectedError(name);
    if (path !== undefined) {
      const found = await reading(`${ROLE} ${quoted(name)}`, () => host.files?.beside(path, name));
      if (!found) throw outsideError(name);
      return found;
    }
    if (url && !isLocalUrl(url)) {
      const folder = url.replace(/[?#].*/s, "").replace(/[^/]*$/, "");
      const address = () => folder + name.split("/").map(encodeURIComponent).join("/");
      return reading(`${ROLE} ${quoted(name)}`, address);
    }
    throw loadFailed(
      `the model keeps weights in ${ROLE} ${quoted(name)}, and has no folder to look in; ` +
        `load it by path or URL, or ${howToGive(name)}`,
    );
  }
}
