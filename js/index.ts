// The public API. Each file in entries/ adds a host to it.
import type * as elements from "./element-types.js";
import { env } from "./env.js";
import { OnnxletError } from "./error.js";
import { internals } from "./internals.js";
import { InferenceSession as SessionClass } from "./session.js";
import type * as sessions from "./session-types.js";
import { Tensor as TensorClass } from "./tensor.js";
import type * as tensors from "./tensor-types.js";

export * from "./absent.js";
export { type Env, env } from "./env.js";
export { type ErrorCode, OnnxletError } from "./error.js";
export type {
  ExternalDataFileDescription,
  ExternalDataFileType,
  InferenceSessionFactory,
  ModelInfo,
  ModelSource,
  NodeProfile,
  Profile,
  Progress,
} from "./session-types.js";
export type {
  ImageFormat,
  ImageTensorLayout,
  OptionsNormalizationParameters,
  TensorConstructor,
  TensorFromImageBitmapOptions,
  TensorFromImageDataOptions,
  TensorFromImageElementOptions,
  TensorFromUrlOptions,
  TensorLike,
  TensorToDataUrlOptions,
  TensorToImageDataOptions,
  TypedTensor,
} from "./tensor-types.js";

export interface Tensor extends tensors.TypedTensor<Tensor.Type> {}
export const Tensor = TensorClass as unknown as tensors.TensorConstructor;
export declare namespace Tensor {
  type DataTypeMap = elements.DataTypeMap;
  type Type = elements.TypeName;
  type DataType = elements.Data;
  type ElementTypeMap = { [T in Type]: T extends "bool" ? boolean : DataTypeMap[T][number] };
  type ElementType = ElementTypeMap[Type];
  type CpuPinnedDataTypes = Exclude<Type, "string">;
  type DataLocation = tensors.DataLocation;
  /** These are for code that has a path for GPU tensors, which is never taken. */
  type TextureType = unknown;
  type GpuBufferType = unknown;
  type MLTensorType = unknown;
  type TextureDataTypes = "float32";
  type GpuBufferDataTypes = CpuPinnedDataTypes;
  type MLTensorDataTypes = CpuPinnedDataTypes;
}
export type OnnxValue = Tensor;
export type FileType = string | Blob | Uint8Array | ArrayBufferLike;
export type OnnxModelOptions = Pick<sessions.SessionOptions, "externalData">;
export type OnnxValueDataLocation = tensors.DataLocation;

export interface InferenceSession extends sessions.Session {}
export const InferenceSession: sessions.InferenceSessionFactory = SessionClass;
export declare namespace InferenceSession {
  type OnnxValueMapType = { readonly [name: string]: OnnxValue };
  type NullableOnnxValueMapType = { readonly [name: string]: OnnxValue | null };
  type FeedsType = OnnxValueMapType;
  type FetchesType = sessions.Fetches;
  type ReturnType = OnnxValueMapType;
  type SessionOptions = sessions.SessionOptions;
  type RunOptions = sessions.RunOptions;
  type ExecutionProviderOption = sessions.ExecutionProviderOption;
  type ExecutionProviderConfig = NonNullable<SessionOptions["executionProviders"]>[number];
  type ExecutionProviderName = string;
  type CpuExecutionProviderOption = sessions.ProviderNamed<"cpu">;
  type WebAssemblyExecutionProviderOption = sessions.ProviderNamed<"wasm">;
  type WebGLExecutionProviderOption = sessions.ProviderNamed<"webgl">;
  type WebGpuExecutionProviderOption = sessions.ProviderNamed<"webgpu">;
  type WebNNExecutionProviderOption = sessions.ProviderNamed<"webnn">;
  type ValueMetadata = sessions.ValueMetadata;
  type TensorValueMetadata = sessions.TensorValueMetadata;
  type NonTensorValueMetadata = sessions.NonTensorValueMetadata;
}

/** Tells what a model holds and whether it can run, without loading its weights. */
export const inspect: sessions.InferenceSessionFactory["inspect"] = SessionClass.inspect;

// Bundling renames classes, and consoles print their names.
for (const [value, type] of Object.entries({ InferenceSession, OnnxletError, Tensor })) {
  Object.defineProperty(type, "name", { value });
}
Object.defineProperty(env, Symbol.for("onnxlet.internals"), { value: internals });
