// Downloads a URL or a Response. It cannot be loaded as it comes: in a model's file the opsets and
// inputs follow the weights.
import { loadFailed, OnnxletError } from "../core/error.js";
import { host } from "../hosts/host.js";
import {
  checkResponse,
  discard,
  lengthOf,
  passing,
  passingFailure,
  reasonOf,
  request,
  versionOf,
} from "./request.js";
import { isLocalUrl, type Source } from "./source.js";
import { Spool } from "./spool.js";
import type { Watch } from "./watch.js";

/** How often a download is tried again without getting further. Each wait is twice the last. */
const RETRIES = 4;
const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 30_000;
/** A smaller file is kept whole until the end, and so is a smaller read of any file. */
const LARGE_FILE_BYTES = 1 << 25;
const LARGE_READ_BYTES = 1 << 16;
const CHUNK_BYTES = 1 << 20;

/** A file that may be fetched. */
export interface Remote {
  /** Absent for a caller's Response, which cannot be asked for again. */
  address?: string;
  name: string;
  watch: Watch;
  /** A file that is larger cannot be loaded. */
  mostBytes: number;
}

/**
 * Each chunk is valid until the next read. New arrays would pile up in a browser, by a fifth of a
 * large file, before it collects them. Node collects them soon. Its byte streams, and those that a
 * script has made, may never end such a read.
 */
function readerOf({ body, type }: Response) {
  if (!body || host.files || type === "default") return body?.getReader();
  try {
    const reader = body.getReader({ mode: "byob" });
    let buffer = new ArrayBuffer(CHUNK_BYTES);
    const read = async () => {
      const result = await reader.read(new Uint8Array(buffer));
      buffer = result.value?.buffer ?? buffer;
      return result;
    };
    return { read, cancel: () => reader.cancel() };
  } catch {
    return body.getReader();
  }
}

export class Download {
  spool = new Spool();
  version = "";
  readonly #remote: Remote;
  #stated = 0;
  #mayResume = false;
  /** The most that any attempt has had. */
  #furthest = 0;
  #reported = 0;

  constructor(remote: Remote) {
    this.#remote = remote;
  }

  /** `first` is the answer to a request that was made already. */
  async complete(first?: Response): Promise<this> {
    const { address = "", name, watch } = this.#remote;
    const mayRetry = address && !isLocalUrl(address);
    for (let failures = 0, given = first; ; failures++, given = undefined) {
      const furthest = this.#furthest;
      try {
        await this.#receive(
          given ?? (await this.#resume()) ?? (await request(address, name, watch)),
        );
        return this;
      } catch (error) {
        const seconds = passing.get(error as object);
        if (this.#furthest > furthest) failures = 0;
        if (!mayRetry || seconds === undefined || failures === RETRIES) throw error;
        const wait = Math.max(FIRST_WAIT_MS << failures, seconds * 1000);
        if (wait > LONGEST_WAIT_MS) throw error;
        let timer: ReturnType<typeof setTimeout>;
        const waiting = new Promise((resolve) => {
          timer = setTimeout(resolve, wait);
        });
        await watch.until(waiting).finally(() => clearTimeout(timer));
      }
    }
  }

  /**
   * Asks for the rest, and gives the answer unless that is a part of some other file. It compares the
   * versions itself, since If-Range would need a preflight on another origin.
   */
  async #resume(): Promise<Response | undefined> {
    const { address = "", name, watch } = this.#remote;
    const from = this.spool.size;
    if (!this.#mayResume || from === 0) return undefined;
    const response = await request(address, name, watch, { headers: { Range: `bytes=${from}-` } });
    const { status, headers } = response;
    if (status !== 206 && status !== 416) return response;
    // Another origin may hide this header.
    const [, start = from, total = from + lengthOf(response)] =
      /(\d+)-\d+\/(\d+)/.exec(headers.get("content-range") ?? "") ?? [];
    const isRest = status === 206 && +start === from && !headers.has("content-encoding");
    const isSame = versionOf(response, this.#stated) === this.version;
    if (isRest && isSame && +total > from && +total === (this.#stated || +total)) {
      this.#stated = +total;
      return response;
    }
    discard(response);
    this.#mayResume = false;
  }

  #restart(response: Response): void {
    const { name, mostBytes } = this.#remote;
    const [stated, version] = [lengthOf(response), versionOf(response)];
    if (stated > mostBytes) {
      discard(response);
      const message = `${name} has ${stated} bytes, and WebAssembly has at most 4 GB`;
      throw new OnnxletError("OUT_OF_MEMORY", `${message}; use a smaller or quantized model`);
    }
    // Progress goes back only for another file.
    if (stated !== this.#stated || version !== this.version) this.#reported = 0;
    this.spool.cut(0, this.spool.size, false);
    this.spool = new Spool();
    this.#stated = stated;
    this.version = version;
    // A weak tag does not promise the same bytes.
    this.#mayResume = /^(?!W\/)./.test(version) && !response.headers.has("content-encoding");
  }

  async #receive(response: Response): Promise<void> {
    const { name, watch } = this.#remote;
    checkResponse(response, name, watch);
    const isRest = response.status === 206 && this.#mayResume;
    if (!isRest) this.#restart(response);
    const [spool, stated] = [this.spool, this.#stated];
    const reader = readerOf(response);
    const cutOff = (cause?: unknown) =>
      passingFailure(
        `the download of ${name} was cut off after ${spool.size}${stated ? ` of ${stated}` : ""} ` +
          `bytes${cause ? ` (${reasonOf(cause, watch)})` : ""}; try again`,
        cause,
      );
    try {
      while (reader) {
        const reading = reader.read().catch((cause) => Promise.reject(cutOff(cause)));
        const { done, value } = await watch.until(reading);
        if (done) break;
        spool.append(value);
        this.#furthest = Math.max(this.#furthest, spool.size);
        if (spool.size > this.#reported) {
          this.#reported = spool.size;
          watch.report("download", spool.size, spool.size <= stated ? stated : undefined);
        }
        await watch.pace();
      }
    } catch (error) {
      reader?.cancel().catch(() => {});
      watch.signal?.throwIfAborted();
      throw error;
    }
    if (spool.size === stated) return;
    // Another origin may compress without a script seeing it, and then its length tells nothing.
    if (isRest || (spool.size < stated && response.type !== "cors")) throw cutOff();
    watch.report("download", spool.size, spool.size);
  }

  /**
   * A large file shrinks as the runtime takes its weights. Few models read the same bytes twice;
   * for those it is downloaded again, and then kept whole.
   */
  source(): Source {
    let { spool } = this;
    let isShrinking = Boolean(this.#remote.address) && spool.size >= LARGE_FILE_BYTES;
    return {
      size: spool.size,
      read: async (offset, length, target) => {
        if (spool.copy(offset, length, target())) return;
        const again = await new Download(this.#remote).complete();
        if (again.version !== this.version || !spool.matches(again.spool)) {
          throw loadFailed(`${this.#remote.name} has changed while it was loading; try again`);
        }
        [spool, isShrinking] = [again.spool, false];
        spool.copy(offset, length, target());
      },
      spend: (offset, length) => {
        if (isShrinking && length >= LARGE_READ_BYTES) spool.cut(offset, length, !this.version);
      },
    };
  }
}
