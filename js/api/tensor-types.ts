// The public types of tensors, which accept code written for onnxruntime-common's.
import type { DataTypeMap as Arrays, TypeName } from "../core/element-types.js";

/** `Symbol.dispose`, if the program's `lib` has it. */
export type DisposeKey = SymbolConstructor extends { dispose: infer Key extends symbol }
  ? Key
  : never;
export type Disposing = { [Key in DisposeKey]: () => void };

export type ImageFormat = "RGB" | "RGBA" | "BGR" | "RBG";
export type ImageTensorLayout = "NHWC" | "NCHW";
type PerChannel = number | [number, number, number] | [number, number, number, number];

export interface OptionsNormalizationParameters {
  /** An element is (pixel + bias) / mean. The defaults are 0 and 255. */
  norm?: { bias?: PerChannel; mean?: PerChannel };
}

export interface TensorFromImageDataOptions extends OptionsNormalizationParameters {
  resizedHeight?: number;
  resizedWidth?: number;
  tensorFormat?: ImageFormat;
  tensorLayout?: ImageTensorLayout;
  dataType?: "float32" | "uint8";
}
export type TensorFromImageElementOptions = TensorFromImageDataOptions;
export type TensorFromImageBitmapOptions = TensorFromImageDataOptions;
export interface TensorFromUrlOptions extends TensorFromImageDataOptions {
  height?: number;
  width?: number;
}

export interface TensorToImageDataOptions extends OptionsNormalizationParameters {
  format?: ImageFormat;
  tensorLayout?: ImageTensorLayout;
}
export type TensorToDataUrlOptions = TensorToImageDataOptions;

export type DataLocation = "none" | "cpu" | "cpu-pinned" | "texture" | "gpu-buffer" | "ml-tensor";

/** GPUBuffer, in a program that has WebGPU's types. */
export type GpuBuffer = typeof globalThis extends { GPUBuffer: { prototype: infer Buffer } }
  ? Buffer
  : { size: number; usage: number };

export interface GpuBufferOptions<T extends TypeName> {
  dataType?: T;
  dims: readonly number[];
  /** What `getData` calls. */
  download?: () => Promise<Arrays[T]>;
  /** What `dispose` calls. */
  dispose?: () => void;
}

/** All that an input needs, so onnxruntime's own tensors serve. */
export interface TensorLike {
  readonly type: string;
  readonly data: ArrayLike<number | bigint | string | boolean>;
  readonly dims: readonly number[];
}

export interface TypedTensor<T extends TypeName> extends Disposing {
  readonly type: T;
  /** Reading it from a resident output moves the elements out of the runtime. */
  readonly data: Arrays[T];
  dims: readonly number[];
  readonly size: number;
  /** "cpu"; "cpu-pinned" while an output is resident; "gpu-buffer"; "none" after `dispose`. */
  readonly location: DataLocation;
  /** Its GPUBuffer, which may be larger than its elements. Throws if it has none. */
  readonly gpuBuffer: GpuBuffer;
  /** These two throw. They are for code that is typed against onnxruntime. */
  readonly texture: never;
  readonly mlTensor: never;
  /** Downloads a tensor that is on the GPU, and with `releaseData` frees it there. */
  getData(releaseData?: boolean): Promise<Arrays[T]>;
  /** The same data under another shape. */
  reshape(dims: readonly number[]): TypedTensor<T>;
  /** Frees a resident output, or one on the GPU, at once. Other tensors need no disposing. */
  dispose(): void;
  toImageData(options?: TensorToImageDataOptions): ImageData;
  toDataURL(options?: TensorToDataUrlOptions): string;
}

type Dims = readonly number[];
type Plain<T> = T extends "string"
  ? readonly string[]
  : T extends "bool"
    ? readonly boolean[] | readonly number[]
    : T extends "int64" | "uint64"
      ? readonly bigint[] | readonly number[]
      : readonly number[];
type Float16Data = typeof globalThis extends { Float16Array: { prototype: infer T } } ? T : never;

export interface TensorConstructor {
  new (type: "uint8", data: Uint8ClampedArray, dims?: Dims): TypedTensor<"uint8">;
  new (type: "float16", data: Float16Data, dims?: Dims): TypedTensor<"float16">;
  new <T extends TypeName>(type: T, data: Arrays[T] | Plain<T>, dims?: Dims): TypedTensor<T>;
  new (data: Float32Array, dims?: Dims): TypedTensor<"float32">;
  new (data: Float64Array, dims?: Dims): TypedTensor<"float64">;
  new (data: Int8Array, dims?: Dims): TypedTensor<"int8">;
  new (data: Uint8Array | Uint8ClampedArray, dims?: Dims): TypedTensor<"uint8">;
  new (data: Int16Array, dims?: Dims): TypedTensor<"int16">;
  new (data: Uint16Array, dims?: Dims): TypedTensor<"uint16">;
  new (data: Int32Array, dims?: Dims): TypedTensor<"int32">;
  new (data: Uint32Array, dims?: Dims): TypedTensor<"uint32">;
  new (data: BigInt64Array, dims?: Dims): TypedTensor<"int64">;
  new (data: BigUint64Array, dims?: Dims): TypedTensor<"uint64">;
  new (data: readonly string[], dims?: Dims): TypedTensor<"string">;
  new (data: readonly boolean[], dims?: Dims): TypedTensor<"bool">;
  new (
    type: TypeName,
    data: Arrays[TypeName] | Plain<TypeName>,
    dims?: Dims,
  ): TypedTensor<TypeName>;
  new (data: Arrays[TypeName], dims?: Dims): TypedTensor<TypeName>;
  readonly prototype: TypedTensor<TypeName>;

  fromImage(
    image: ImageData | HTMLImageElement | ImageBitmap | string,
    options?: TensorFromUrlOptions,
  ): Promise<TypedTensor<"float32"> | TypedTensor<"uint8">>;
  fromPinnedBuffer<T extends Exclude<TypeName, "string">>(
    type: T,
    buffer: Arrays[T],
    dims?: Dims,
  ): TypedTensor<T>;
  fromGpuBuffer<T extends TypeName = "float32">(
    buffer: GpuBuffer,
    options: GpuBufferOptions<T>,
  ): TypedTensor<T>;
  /** These two throw: there is no WebGL or WebNN. */
  fromTexture(texture: unknown, options: unknown): TypedTensor<"float32">;
  fromMLTensor<T extends TypeName>(tensor: unknown, options: unknown): TypedTensor<T>;
}
