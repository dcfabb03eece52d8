import { dispose } from "./dispose.js";
import { type Data, type NumericData, sizeOf, type TypeName } from "./element-types.js";
import { OnnxletError } from "./error.js";
import { fromImage, type Picture, toDataUrl, toImageData } from "./image.js";
import { checkDims, elementType, inferType, toData } from "./tensor-data.js";
import type { TensorFromUrlOptions, TensorToImageDataOptions } from "./tensor-types.js";

/** Elements that stay in the runtime. */
export interface Resident {
  readonly type: TypeName;
  readonly size: number;
  copy(): Data;
  drop(): void;
}

/** Holds a function, which a Proxy around the tensor, such as Vue's, hands on as it is. */
const RESIDENT = Symbol();
type Holder = { [RESIDENT]?: () => Resident };

function noGpu(): never {
  throw new OnnxletError("UNSUPPORTED", "onnxlet runs on the CPU: make the tensor from an array");
}

export function disposedError(): OnnxletError {
  return new OnnxletError("RELEASED", "the tensor was disposed, or consumed by a run");
}

/** Its public type is TypedTensor. The fields are plain, so that tensors print and clone well. */
export class Tensor {
  declare type: TypeName;
  declare data: Data;
  declare dims: readonly number[];
  declare size: number;
  declare location: "cpu" | "cpu-pinned" | "none";

  constructor(...args: unknown[]) {
    const isNamed = typeof args[0] === "string";
    const type = isNamed ? elementType(args[0]) : inferType(args[0]);
    let data = toData(type, args[isNamed ? 1 : 0]);
    const given = args[isNamed ? 2 : 1] as readonly number[] | undefined;
    const dims = given ?? [type.name.startsWith("complex") ? data.length >> 1 : data.length];
    checkDims(type, dims, data.length);
    if (data instanceof Uint8ClampedArray) {
      data = new Uint8Array(data.buffer, data.byteOffset, data.length);
    }
    this.type = type.name;
    this.data = data;
    this.dims = dims;
    this.size = sizeOf(dims);
    this.location = "cpu";
  }

  static async fromImage(picture: Picture, options: TensorFromUrlOptions = {}): Promise<Tensor> {
    return new Tensor(...(await fromImage(picture, options)));
  }

  static fromPinnedBuffer(type: TypeName, buffer: Data, dims?: readonly number[]): Tensor {
    return new Tensor(type, buffer, dims);
  }

  static fromTexture = noGpu;
  static fromGpuBuffer = noGpu;
  static fromMLTensor = noGpu;

  async getData(): Promise<Data> {
    return this.data;
  }

  reshape(dims: readonly number[]): Tensor {
    return new Tensor(this.type, this.data, dims);
  }

  toImageData(options: TensorToImageDataOptions = {}): ImageData {
    return toImageData(this.data as NumericData, this.dims, options);
  }

  toDataURL(options?: TensorToImageDataOptions): string {
    return toDataUrl(this.toImageData(options));
  }

  dispose(): void {
    dropResident(this);
    Object.defineProperty(this, "data", DISPOSED_DATA);
    this.location = "none";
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

// Once the caller has the array it may write to it, so the runtime's copy must not be fed again.
const RESIDENT_DATA: PropertyDescriptor = {
  configurable: true,
  get(this: Tensor) {
    const value = residentOf(this)?.copy();
    dropResident(this);
    Object.defineProperty(this, "data", { value, writable: true, enumerable: true });
    this.location = "cpu";
    return value;
  },
};

export function residentTensor(dims: number[], resident: Resident): Tensor {
  const tensor: Tensor = Object.create(Tensor.prototype);
  tensor.type = resident.type;
  tensor.dims = dims;
  tensor.size = resident.size;
  tensor.location = "cpu-pinned";
  Object.defineProperty(tensor, RESIDENT, { value: () => resident, writable: true });
  return Object.defineProperty(tensor, "data", RESIDENT_DATA);
}

export function residentOf(tensor: object): Resident | undefined {
  return (tensor as Holder)[RESIDENT]?.();
}

function dropResident(tensor: object): void {
  const resident = residentOf(tensor);
  if (!resident) return;
  resident.drop();
  (tensor as Holder)[RESIDENT] = undefined;
}
