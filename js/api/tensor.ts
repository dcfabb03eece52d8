import type { Value } from "../bridge/values.js";
import { dispose } from "../core/dispose.js";
import { type Data, type NumericData, sizeOf, type TypeName } from "../core/element-types.js";
import { warnOnce } from "../core/env.js";
import { invalidInput, OnnxletError } from "../core/error.js";
import { host } from "../hosts/host.js";
import { disposedError } from "../runners/runner.js";
import { bufferOf, checkGpuBuffer, download, type GpuElements, notOnHost } from "./gpu-tensor.js";
import { fromImage, type Picture, toDataUrl, toImageData } from "./image.js";
import type { Kept } from "./keeper.js";
import { checkDims, elementType, inferType, inUsualArray, toData } from "./tensor-data.js";
import type {
  GpuBufferOptions,
  TensorFromUrlOptions,
  TensorToImageDataOptions,
} from "./tensor-types.js";

/** Elements that stay in the runtime. */
export interface Resident {
  readonly type: TypeName;
  readonly size: number;
  copy(): Data;
  drop(): void;
}

/** Holds a function, which a Proxy around the tensor, such as Vue's, hands on as it is. */
const STORE = Symbol();
/** Where a resident output's elements are. It lies outside the tensor, which may be frozen. */
interface Store {
  resident?: Resident;
  gpu?: GpuElements;
  data?: Data;
}
const storeOf = (tensor: object) => (tensor as { [STORE]?: () => Store })[STORE]?.();

type Location = "cpu" | "cpu-pinned" | "gpu-buffer" | "none";

type GpuParameters = GpuBufferOptions<TypeName> & {
  location: string;
  type: string;
  gpuBuffer: GPUBuffer;
};

function noSuchPlace(): never {
  const message = "onnxlet has no WebGL or WebNN: a tensor is in an array or in a GPU buffer";
  throw new OnnxletError("UNSUPPORTED", message);
}

/** The arguments that onnxruntime's form `new Tensor({ location, type, data, dims })` stands for. */
function positional(args: unknown[]): unknown[] {
  const { location, type, data, dims } = (args[0] ?? {}) as Record<string, unknown>;
  if (location === "cpu-pinned") return [type, data, dims];
  return ["texture", "ml-tensor"].includes(location as string) ? noSuchPlace() : args;
}

/**
 * Its public type is TypedTensor. All its fields are its own, so that copies and clones have them:
 * `data`, which transformers.js 2 copies, and `cpuData` and `dataLocation`, as in onnxruntime.
 */
export class Tensor {
  declare type: TypeName;
  declare data: Data;
  declare dims: readonly number[];
  declare size: number;
  declare location: Location;
  declare dataLocation: Location;

  constructor(...given: unknown[]) {
    const first = given[0] as GpuParameters | undefined;
    if (first?.location === "gpu-buffer") {
      const { gpuBuffer: buffer, dims, download, dispose } = first;
      const type = elementType(first.type);
      checkGpuBuffer(type, dims, buffer);
      keepAway(this, type.name, dims, { gpu: { buffer, download, dispose } });
      return;
    }
    const args = typeof given[0] === "string" ? given : positional(given);
    const isNamed = typeof args[0] === "string";
    const type = isNamed ? elementType(args[0]) : inferType(args[0]);
    const data = toData(type, args[isNamed ? 1 : 0]);
    const stated = args[isNamed ? 2 : 1] as readonly number[] | undefined;
    const dims = stated ?? [type.name.startsWith("complex") ? data.length >> 1 : data.length];
    checkDims(type, dims, data.length);
    fill(this, type.name, inUsualArray(type.name, data), dims);
  }

  static async fromImage(picture: Picture, options?: TensorFromUrlOptions): Promise<Tensor> {
    return new Tensor(...(await fromImage(picture, options ?? {})));
  }

  static fromPinnedBuffer(type: TypeName, buffer: Data, dims?: readonly number[]): Tensor {
    return new Tensor(type, buffer, dims);
  }

  static fromTexture(): never {
    noSuchPlace();
  }

  static fromGpuBuffer(gpuBuffer: GPUBuffer, options: GpuBufferOptions<TypeName>): Tensor {
    const type = options?.dataType ?? "float32";
    return new Tensor({ ...options, location: "gpu-buffer", type, gpuBuffer });
  }

  static fromMLTensor(): never {
    noSuchPlace();
  }

  get texture(): never {
    return noSuchPlace();
  }

  get gpuBuffer(): GPUBuffer {
    return bufferOf(gpuElementsOf(this), this.location);
  }

  get mlTensor(): never {
    return noSuchPlace();
  }

  async getData(releaseData?: boolean): Promise<Data> {
    const store = storeOf(this);
    if (!store?.gpu || store.data) return this.data;
    const data = inUsualArray(this.type, await download(store.gpu));
    // It may have been disposed, or read, in the meantime.
    if (!store.gpu) return data;
    if (releaseData) return moveOut(this, data);
    store.data ??= data;
    Reflect.defineProperty(this, "data", RESIDENT_DATA);
    locate(this, "cpu");
    return store.data;
  }

  reshape(dims: readonly number[]): Tensor {
    const gpu = this.location === "gpu-buffer" && gpuElementsOf(this);
    if (!gpu) return new Tensor(this.type, this.data, dims);
    if (gpu.dispose)
      throw invalidInput("a tensor that owns a GPU buffer has no views; set its dims");
    checkGpuBuffer(elementType(this.type), dims, gpu.buffer, this.size);
    return Tensor.fromGpuBuffer(gpu.buffer, { ...gpu, dataType: this.type, dims });
  }

  toImageData(options?: TensorToImageDataOptions): ImageData {
    return toImageData(this.data as NumericData, this.dims, options ?? {});
  }

  toDataURL(options?: TensorToImageDataOptions): string {
    return toDataUrl(this.toImageData(options));
  }

  dispose(): void {
    const [kept, wasResident] = [keptOf(this), keep(this, undefined)];
    const isGone = Reflect.defineProperty(this, "data", DISPOSED_DATA);
    if (isGone) kept?.drop();
    if (isGone || wasResident) locate(this, "none");
    else warnOnce("dispose() leaves a frozen or sealed tensor as it is; it needs no disposing");
  }

  [dispose](): void {
    this.dispose();
  }

  /** Node's console calls this, and would show a getter in place of a kept output's elements. */
  [Symbol.for("nodejs.util.inspect.custom")](): this {
    if (keptOf(this)) void this.data;
    return this;
  }
}

const DISPOSED_DATA: PropertyDescriptor = {
  configurable: true,
  enumerable: false,
  get() {
    throw disposedError();
  },
};

/** Another name for `data`, which is written too. */
const CPU_DATA: PropertyDescriptor = {
  configurable: true,
  enumerable: true,
  get(this: Tensor) {
    if (this.location === "none" || this.location === "gpu-buffer") return undefined;
    return host.probes?.answer(this) ?? this.data;
  },
  set(this: Tensor, data: Data) {
    if (!Reflect.set(this, "data", data)) throw invalidInput("the tensor is frozen or disposed");
  },
};

// Once the caller has the array it may write to it, so the runtime's copy must not be fed again.
const RESIDENT_DATA: PropertyDescriptor = {
  configurable: true,
  enumerable: true,
  get(this: Tensor) {
    const { resident, gpu, data } = storeOf(this) ?? {};
    if (resident) return moveOut(this, resident.copy());
    if (data) return data;
    throw gpu ? notOnHost() : disposedError();
  },
  set(this: Tensor, data: Data) {
    moveOut(this, data);
  },
};

function fill(tensor: Tensor, type: TypeName, data: Data, dims: readonly number[]): Tensor {
  tensor.type = type;
  tensor.data = data;
  tensor.dims = dims;
  tensor.size = sizeOf(dims);
  tensor.location = "cpu";
  tensor.dataLocation = "cpu";
  return Object.defineProperty(tensor, "cpuData", CPU_DATA);
}

/** A frozen tensor goes on telling where it was. */
function locate(tensor: Tensor, location: Location): void {
  Reflect.set(tensor, "location", location);
  Reflect.set(tensor, "dataLocation", location);
}

/** Frees the runtime's copy, and keeps `data` in its place. False if it has no store. */
function keep(tensor: Tensor, data: Data | undefined): boolean {
  const store = storeOf(tensor);
  if (!store) return false;
  store.resident?.drop();
  store.resident = undefined;
  store.gpu?.dispose?.();
  store.gpu = undefined;
  store.data = data;
  return true;
}

/** False if the tensor is frozen or sealed. */
function setPlainData(tensor: Tensor, value: Data): boolean {
  const plain = { value, writable: true, enumerable: true, configurable: true };
  return Reflect.defineProperty(tensor, "data", plain);
}

function moveOut(tensor: Tensor, value: Data): Data {
  keep(tensor, value);
  if (setPlainData(tensor, value)) Reflect.set(tensor, STORE, undefined);
  locate(tensor, "cpu");
  return value;
}

/** Sets up a tensor whose elements are in the runtime, or on the GPU. */
function keepAway(tensor: Tensor, type: TypeName, dims: readonly number[], store: Store): Tensor {
  tensor.type = type;
  tensor.dims = dims;
  tensor.size = sizeOf(dims);
  Object.defineProperty(tensor, STORE, { value: () => store, writable: true });
  // Logging or spreading a tensor on the GPU may not throw.
  Object.defineProperty(tensor, "data", { ...RESIDENT_DATA, enumerable: !store.gpu });
  Object.defineProperty(tensor, "cpuData", CPU_DATA);
  // These come last, so that a copy, which reads the data, tells where it then is.
  tensor.location = store.gpu ? "gpu-buffer" : "cpu-pinned";
  tensor.dataLocation = tensor.location;
  return tensor;
}

/** A tensor that is like any other, but for a getter that fetches `data` when it is first read. */
export function keptTensor(kept: Kept, type: TypeName, dims: readonly number[]): Tensor {
  function get(this: Tensor): Data {
    const data = kept.read();
    if (keptOf(this) === kept) setPlainData(this, data);
    return data;
  }
  function set(this: Tensor, data: Data): void {
    if (Object.isFrozen(tensor)) throw new TypeError("the tensor is frozen");
    if (!setPlainData(this, data)) kept.write(data);
  }
  get.kept = kept;
  const tensor = fill(Object.create(Tensor.prototype), type, [], dims);
  return Object.defineProperty(tensor, "data", { get, set });
}

/** Undefined once anything has taken the place of that getter. */
export function keptOf(tensor: object): Kept | undefined {
  return (Object.getOwnPropertyDescriptor(tensor, "data")?.get as { kept?: Kept })?.kept;
}

/** What a caller gets for a value of the runtime's, which needs no checks. */
export function toOutput(value: Value): unknown {
  if (Array.isArray(value)) return value.map(toOutput);
  if (!value || !("dims" in value)) return value;
  const blank = Object.create(Tensor.prototype);
  if ("gpu" in value) return keepAway(blank, value.type, value.dims, { gpu: value.gpu });
  if ("resident" in value) {
    return keepAway(blank, value.resident.type, value.dims, { resident: value.resident });
  }
  // A worker does not see the page's polyfill of Float16Array.
  const data = inUsualArray(value.type, value.data);
  return fill(blank, value.type, data, value.dims);
}

export function gpuElementsOf(tensor: object): GpuElements | undefined {
  return storeOf(tensor)?.gpu;
}

export function residentOf(tensor: object): Resident | undefined {
  return storeOf(tensor)?.resident;
}
