// The public API. Each file in entries/ adds a host to it.

import { internals } from "./api/internals.js";
import { InferenceSession as SessionClass } from "./api/session.js";
import type * as sessions from "./api/session-types.js";
import { Tensor as TensorClass } from "./api/tensor.js";
import type * as tensors from "./api/tensor-types.js";
import type * as elements from "./core/element-types.js";
import { env } from "./core/env.js";
import { OnnxletError } from "./core/error.js";

export * from "./api/absent.js";
export type {
  ExternalDataFileDescription,
  ExternalDataFileType,
  InferenceSessionFactory,
  ModelInfo,
  ModelSource,
  NodeProfile,
  Profile,
  Progress,
} from "./api/session-types.js";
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
} from "./api/tensor-types.js";
export { type Env, env } from "./core/env.js";
export { type ErrorCode, OnnxletError } from "./core/error.js";
export { clearCache } from "./load/storage.js";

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
  type GpuBufferType = tensors.GpuBuffer;
  /** These two are for code that has a path for WebGL or WebNN, which is never taken. */
  type TextureType = unknown;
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
