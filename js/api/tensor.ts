import type { Value } from "../bridge/values.js";
import { dispose } from "../core/dispose.js";
import { type Data, type NumericData, sizeOf, type TypeName } from "../core/element-types.js";
import { warnOnce } from "../core/env.js";
import { invalidInput, OnnxletError } from "../core/error.js";
import { disposedError } from "../runners/runner.js";
import { fromImage, type Picture, toDataUrl, toImageData } from "./image.js";
import { checkDims, elementType, inferType, inUsualArray, toData } from "./tensor-data.js";
import type { TensorFromUrlOptions, TensorToImageDataOptions } from "./tensor-types.js";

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
  data?: Data;
}
const storeOf = (tensor: object) => (tensor as { [STORE]?: () => Store })[STORE]?.();

type Location = "cpu" | "cpu-pinned" | "none";

function noGpu(): never {
  throw new OnnxletError(
    "UNSUPPORTED",
    "onnxlet runs on the CPU: a tensor is made from an array, and read through its data",
  );
}

/** The arguments that onnxruntime's form `new Tensor({ location, type, data, dims })` stands for. */
function positional(args: unknown[]): unknown[] {
  const { location, type, data, dims } = (args[0] ?? {}) as Record<string, unknown>;
  if (location === "cpu-pinned") return [type, data, dims];
  return ["texture", "gpu-buffer", "ml-tensor"].includes(location as string) ? noGpu() : args;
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
    noGpu();
  }

  static fromGpuBuffer(): never {
    noGpu();
  }

  static fromMLTensor(): never {
    noGpu();
  }

  get texture(): never {
    return noGpu();
  }

  get gpuBuffer(): never {
    return noGpu();
  }

  get mlTensor(): never {
    return noGpu();
  }

  async getData(): Promise<Data> {
    return this.data;
  }

  reshape(dims: readonly number[]): Tensor {
    return new Tensor(this.type, this.data, dims);
  }

  toImageData(options?: TensorToImageDataOptions): ImageData {
    return toImageData(this.data as NumericData, this.dims, options ?? {});
  }

  toDataURL(options?: TensorToImageDataOptions): string {
    return toDataUrl(this.toImageData(options));
  }

  dispose(): void {
    const wasResident = keep(this, undefined);
    if (Reflect.defineProperty(this, "data", DISPOSED_DATA) || wasResident) locate(this, "none");
    else warnOnce("dispose() leaves a frozen or sealed tensor as it is; it needs no disposing");
  }

  [dispose](): void {
    this.dispose();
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
    return this.location === "none" ? undefined : this.data;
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
    const { resident, data } = storeOf(this) ?? {};
    if (resident) return moveOut(this, resident.copy());
    if (data) return data;
    throw disposedError();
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
  store.data = data;
  return true;
}

function moveOut(tensor: Tensor, value: Data): Data {
  keep(tensor, value);
  const plain = { value, writable: true, enumerable: true, configurable: true };
  if (Reflect.defineProperty(tensor, "data", plain)) Reflect.set(tensor, STORE, undefined);
  locate(tensor, "cpu");
  return value;
}

function residentTensor(dims: number[], resident: Resident): Tensor {
  const tensor: Tensor = Object.create(Tensor.prototype);
  const store: Store = { resident };
  tensor.type = resident.type;
  tensor.dims = dims;
  tensor.size = resident.size;
  Object.defineProperty(tensor, STORE, { value: () => store, writable: true });
  Object.defineProperty(tensor, "data", RESIDENT_DATA);
  Object.defineProperty(tensor, "cpuData", CPU_DATA);
  // These come last, so that a copy, which reads the data, tells where it then is.
  tensor.location = "cpu-pinned";
  tensor.dataLocation = "cpu-pinned";
  return tensor;
}

/** What a caller gets for a value of the runtime's, which needs no checks. */
export function toOutput(value: Value): unknown {
  if (Array.isArray(value)) return value.map(toOutput);
  if (!value || !("dims" in value)) return value;
  if ("resident" in value) return residentTensor(value.dims, value.resident);
  // A worker does not see the page's polyfill of Float16Array.
  const data = inUsualArray(value.type, value.data);
  return fill(Object.create(Tensor.prototype), value.type, data, value.dims);
}

export function residentOf(tensor: object): Resident | undefined {
  return storeOf(tensor)?.resident;
}
