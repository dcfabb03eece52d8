// What differs between Node, pages and worklets. Each entry point installs its own.

import type { SurplusRule } from "../api/surplus-feeds.js";
import type { Tensor } from "../api/tensor.js";
import type { Source } from "../load/source.js";
import type { Seat } from "../workers/thread.js";

/** The wasm files are named onnxlet-BUILD.wasm. */
export type Build = `${"simd" | "relaxed"}${"" | "-threads"}` | "webgpu";

export interface Thread {
  terminate(): unknown;
}

export interface Host {
  /** Where one of the package's wasm files is. */
  locate?(build: Build): string | Promise<string>;
  /** The one build that the entry point holds in itself. */
  embedded?(): BufferSource;
  /** Absent where there is no file system. */
  files?: {
    /** The path that an address stands for, or undefined if it is to be fetched. */
    pathOf(address: string | URL): string | undefined;
    read(path: string): BufferSource;
    open(path: string): Source;
    /** The path of `name` in the folder of `model`, or undefined if a link leads out of it. */
    beside(model: string, name: string): string | undefined;
  };
  /** The rule for a model, given its skimmed bytes. Absent where surplus feeds are refused. */
  surplusRule?(model: Uint8Array): SurplusRule;
  /** Only Node has callers that need it: see api/probes.ts. */
  probes?: {
    /** Notes that `cpuData` is being read, and may give a stand-in for it. */
    answer(tensor: Tensor): object | undefined;
    /** Whether that has happened to each of these feeds, or undefined if there is no news. */
    coverAll(feeds: object): boolean | undefined;
  };
  /** Absent where the entry point has no threads. */
  threads?: {
    /** Undefined if memory cannot be shared. */
    cores(): Promise<number | undefined>;
    /** Whether the calling thread may sleep while it waits for the others. */
    mayBlock: boolean;
    /** Resolves once the thread will run without this one's event loop. */
    start(seat: Seat): Promise<Thread>;
  };
  /** Absent where the entry point has no WebGPU. */
  importGpu?(): Promise<typeof import("../gpu/index.js")>;
  /** Where that script was found, for the proxy. */
  gpuScript?: string;
  /** The reader of the .ort format. */
  importOrt?(): Promise<typeof import("../ort/index.js")>;
  /** Starts workers/proxy.ts. Absent where the entry point cannot. */
  startProxy?(): Promise<Worker>;
  /** Whether this is a page's main thread. */
  isPage: boolean;
  /** Lets timers and events run. */
  pause(): Promise<void>;
}

/** Unlike a timer, a message is not delayed, even in a hidden tab. */
export function pauseByMessage(): Promise<void> {
  return new Promise((resolve) => {
    if (typeof MessageChannel !== "function") return resolve();
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(0);
  });
}

/** A worklet has no timers, and nothing could abort there in the meantime. */
function pauseByTimer(): Promise<void> {
  return new Promise((resolve) =>
    typeof setTimeout === "function" ? setTimeout(resolve) : resolve(),
  );
}

const isPage = typeof document !== "undefined";

export const host: Host = { isPage, pause: isPage ? pauseByMessage : pauseByTimer };
