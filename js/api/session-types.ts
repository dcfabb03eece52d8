// The public types of sessions, which accept code written for onnxruntime-common's.
import type { TypeName } from "../core/element-types.js";
import type { DataLocation, Disposing, TensorLike, TypedTensor } from "./tensor-types.js";

/** Bytes, an address, a file path (in Node), a Blob or a Response. */
export type ModelSource = string | URL | ArrayBufferLike | ArrayBufferView | Blob | Response;

export interface ExternalDataFileDescription {
  /** The file's name as the model has it. */
  path: string;
  data: ModelSource;
}
export type ExternalDataFileType = ExternalDataFileDescription | string;

export interface Progress {
  /** "download" counts the bytes of one file; "load" the weights that the runtime has taken. */
  phase: "download" | "load";
  loaded: number;
  /** Undefined while a server has not told. */
  total: number | undefined;
}

export interface InspectOptions {
  onProgress?: (progress: Progress) => void;
  signal?: AbortSignal;
  /** Keeps what is downloaded in the browser's storage, for later visits and for use offline. */
  cache?: boolean;
  /** Fetches the model and its external data, as with credentials. It should pass `init` on. */
  fetch?: (address: string, init: RequestInit) => Promise<Response>;
}

export interface ExecutionProviderOption {
  readonly name: string;
}
export type ProviderNamed<Name> = { readonly name: Name; readonly [setting: string]: unknown };

/** onnxruntime's options that have no meaning here. */
interface IgnoredSessionOptions {
  intraOpNumThreads?: number;
  interOpNumThreads?: number;
  enableCpuMemArena?: boolean;
  enableMemPattern?: boolean;
  executionMode?: "sequential" | "parallel";
  optimizedModelFilePath?: string;
  enableProfiling?: boolean;
  profileFilePrefix?: string;
  logId?: string;
  logSeverityLevel?: 0 | 1 | 2 | 3 | 4;
  logVerbosityLevel?: number;
  enableGraphCapture?: boolean;
  epContextDataRead?: unknown;
  extra?: Record<string, unknown>;
}

export interface SessionOptions extends InspectOptions, IgnoredSessionOptions {
  /** "wasm" (or "cpu") by default. "webgpu" before it uses the GPU where that pays; alone, always. */
  executionProviders?: readonly (string | ExecutionProviderOption | ProviderNamed<string>)[];
  /** In a WebGPU session, "gpu-buffer" leaves all outputs, or those named, on the GPU. */
  preferredOutputLocation?: DataLocation | { readonly [output: string]: DataLocation };
  /** Files of weights that are not beside the model. */
  externalData?: readonly ExternalDataFileType[];
  /** Values of the model's graph, by name, that are to be outputs too. */
  extraOutputs?: readonly string[];
  /** Sizes for the symbolic dimensions of inputs. */
  freeDimensionOverrides?: { readonly [dimension: string]: number };
  /** Every level but "disabled" turns the whole optimizer on. */
  graphOptimizationLevel?: "disabled" | "basic" | "extended" | "layout" | "all";
  /** Lets products with 4-bit weights round their activations to int8: faster, and less exact. */
  int8Activations?: boolean;
}

export interface RunOptions {
  /** Cancels between nodes. With one, the run yields to the event loop about every 10 ms. */
  signal?: AbortSignal;
  /** Outputs that stay in the runtime, and feed a later run without a copy. */
  resident?: readonly string[];
  /** Inputs whose resident tensors the run takes over: it may write to them, and disposes them. */
  consume?: readonly string[];
  /** There are none, so it must be empty. */
  activeLoraAdapters?: readonly unknown[];
  /** The rest are onnxruntime's, and have no meaning here. */
  logSeverityLevel?: 0 | 1 | 2 | 3 | 4;
  logVerbosityLevel?: number;
  terminate?: boolean;
  tag?: string;
  extra?: Record<string, unknown>;
}

export interface NonTensorValueMetadata {
  readonly name: string;
  readonly isTensor: false;
}
export interface TensorValueMetadata {
  readonly name: string;
  readonly isTensor: true;
  readonly type: TypeName;
  /** A symbolic dimension is its name, and an unknown one is "". */
  readonly shape: readonly (number | string)[];
}
export type ValueMetadata = NonTensorValueMetadata | TensorValueMetadata;

export type Scalar = number | bigint | string;
/** A tensor, a sequence, a map, or an empty optional. */
export type Input = TensorLike | readonly Input[] | ReadonlyMap<Scalar, Scalar> | null;
export type Feeds = { readonly [input: string]: Input };
export type Fetches = readonly string[] | { readonly [output: string]: TensorLike | null };
/** Typed as tensors, as in onnxruntime. Cast an output that is a sequence, a map or null. */
export type Outputs = { [output: string]: TypedTensor<TypeName> };

export type Provider = "wasm" | "webgpu";

export interface NodeProfile {
  name: string;
  op: string;
  /** The operator of the model's node that it was made from. */
  modelOp: string;
  kernel: string;
  /** Milliseconds since the first node began. */
  start: number;
  duration: number;
  /** Null for what is left out or is no tensor. */
  inputShapes: (number[] | null)[];
  outputShapes: (number[] | null)[];
  device: Provider;
  /** Why it ran on the CPU, if the session asked for WebGPU. Otherwise it is empty. */
  reason: string;
  /** The range of the finite numbers in its outputs. Both are NaN if there are none. */
  min: number;
  max: number;
  /** How many of the numbers in its outputs are NaN, and how many infinite. */
  nans: number;
  infinities: number;
  /** The milliseconds that its shaders took, where the GPU has timestamps. */
  gpuTime?: number;
}

export interface Profile {
  outputs: Outputs;
  nodes: NodeProfile[];
  /** As JSON, this opens in Perfetto and in Chrome's performance panel. */
  chromeTrace(): { traceEvents: object[] };
}

/** `declared` is as in "sequence<map<int64,float32>>", or "unknown". */
export type PortInfo =
  | (TensorValueMetadata & { shapeIsUnknown?: true })
  | (NonTensorValueMetadata & { declared: string });

export interface ModelInfo {
  irVersion: number;
  producer: string;
  /** Versions by domain; the default domain is "ai.onnx". */
  opsets: Record<string, number>;
  metadata: Record<string, string>;
  weightBytes: number;
  /** The other files that it keeps weights in, by the paths that it gives them. */
  externalData: string[];
  inputs: PortInfo[];
  outputs: PortInfo[];
  operators: { op: string; opset: number; count: number; supported: boolean }[];
  /** The operators that keep the model from running. */
  unsupported: string[];
}

type AsyncDisposeKey = SymbolConstructor extends { asyncDispose: infer Key extends symbol }
  ? Key
  : never;
type AsyncDisposing = { [Key in AsyncDisposeKey]: () => Promise<void> };

export interface Session extends Disposing, AsyncDisposing {
  /** What it got of `executionProviders`. */
  readonly provider: Provider;
  readonly inputNames: readonly string[];
  readonly outputNames: readonly string[];
  readonly inputMetadata: readonly ValueMetadata[];
  readonly outputMetadata: readonly ValueMetadata[];
  run(feeds: Feeds, options?: RunOptions): Promise<Outputs>;
  run(feeds: Feeds, fetches: Fetches, options?: RunOptions): Promise<Outputs>;
  /** Only a session on the CPU, and on this thread, has it. */
  runSync(feeds: Feeds, options?: RunOptions): Outputs;
  runSync(feeds: Feeds, fetches: Fetches, options?: RunOptions): Outputs;
  /** Runs, times each node, and looks through its outputs. */
  profile(feeds: Feeds, options?: RunOptions): Promise<Profile>;
  profile(feeds: Feeds, fetches: Fetches, options?: RunOptions): Promise<Profile>;
  /** Frees the model. Runs that are under way fail; outputs stay as they are. */
  release(): Promise<void>;
  /** These two do nothing: see `profile`. */
  startProfiling(): void;
  endProfiling(): void;
}

export interface InferenceSessionFactory {
  create(model: ModelSource, options?: SessionOptions): Promise<Session>;
  create(
    buffer: ArrayBufferLike,
    byteOffset: number,
    byteLength?: number,
    options?: SessionOptions,
  ): Promise<Session>;
  /** Tells what a model holds and whether it can run, without loading its weights. */
  inspect(model: ModelSource, options?: InspectOptions): Promise<ModelInfo>;
  [Symbol.hasInstance](value: unknown): boolean;
}
