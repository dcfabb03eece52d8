// Checks a caller's inputs, and brings them into one form. The runtime then checks them against
// the types and shapes that the model declares.
import type { Port, ValueType } from "../bridge/descriptions.js";
import { dataLength, type TypeName } from "../core/element-types.js";
import { classOf, invalidInput, listed, messageOf, OnnxletError, quoted } from "../core/error.js";
import { checkGpuBuffer } from "./gpu-tensor.js";
import type { SurplusRule } from "./surplus-feeds.js";
import { gpuElementsOf, keptOf, type Resident, residentOf, type Tensor } from "./tensor.js";
import { checkDims, elementType } from "./tensor-data.js";
import { copyOf, type TensorFeed, tensorFeed } from "./tensor-feed.js";
import type { TensorLike } from "./tensor-types.js";

export interface ResidentFeed extends Omit<TensorFeed, "data"> {
  resident: Resident;
  tensor: Tensor;
  isConsumed: boolean;
  /** Whether it passes for a plain tensor: see keeper.ts. */
  isKept?: boolean;
}

export interface GpuFeed extends Omit<TensorFeed, "data"> {
  buffer: GPUBuffer;
  /** If it is an output of ours. */
  resident: Resident | undefined;
  tensor: Tensor;
  isConsumed: boolean;
}

/** It has no getter or proxy of the caller's, which could run while a request is being written. */
export type Feed =
  null | Feed[] | TensorFeed | { keys: TensorFeed; values: TensorFeed } | ResidentFeed | GpuFeed;

const MAX_NESTING = 32;

function residentFeed(tensor: Tensor, resident: Resident): ResidentFeed {
  const [type, dims] = [elementType(resident.type), copyOf(tensor.dims)];
  checkDims(type, dims, dataLength(type, resident.size));
  return { type: type.name, dims, resident, tensor, isConsumed: false };
}

/** The tensor may be one of onnxruntime's. */
export function gpuFeed(tensor: Tensor): GpuFeed {
  const [type, dims] = [elementType(tensor.type), copyOf(tensor.dims)];
  const { buffer, resident } = gpuElementsOf(tensor) ?? { buffer: tensor.gpuBuffer };
  checkGpuBuffer(type, dims, buffer, resident?.size);
  return { type: type.name, dims, buffer, resident, tensor, isConsumed: false };
}

function column(items: unknown[], declared: TypeName | undefined, numbers: TypeName): TensorFeed {
  const guess = { string: "string", bigint: "int64" }[typeof items[0] as string] ?? numbers;
  return tensorFeed({ type: declared ?? guess, dims: [items.length], data: items as number[] });
}

function toFeed(value: unknown, declared: ValueType | undefined, depth: number): Feed {
  if (value === null) return null;
  if (typeof value === "object" && "dims" in value && "type" in value) {
    if ((value as Tensor).location === "gpu-buffer") {
      if (depth > 0) throw invalidInput("a sequence cannot hold a tensor that is on the GPU");
      return gpuFeed(value as Tensor);
    }
    const kept = keptOf(value)?.resident();
    if (kept && kept.type === value.type) {
      return { ...residentFeed(value as Tensor, kept), isKept: true };
    }
    const resident = residentOf(value);
    return resident ? residentFeed(value as Tensor, resident) : tensorFeed(value as TensorLike);
  }
  const type = declared?.kind === "optional" ? declared.inner : declared;
  if (Array.isArray(value) && type?.kind !== "tensor") {
    if (depth > MAX_NESTING) {
      throw new OnnxletError("LIMIT", `sequences are nested more than ${MAX_NESTING} deep`);
    }
    return Array.from(value, (item) => toFeed(item, type?.inner, depth + 1));
  }
  if (classOf(value) === "Map") {
    const map = value as Map<unknown, unknown>;
    const [keys, values] = type?.kind === "map" ? [type.element, type.inner?.element] : [];
    return {
      keys: column([...map.keys()], keys, "int64"),
      values: column([...map.values()], values, "float32"),
    };
  }
  throw invalidInput(
    `found ${classOf(value)} where a tensor is needed; ` +
      `wrap data as in new Tensor("${type?.element ?? "float32"}", data, dims)`,
  );
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !(Symbol.iterator in value);
}

/** One feed for each input, in the model's order. `positions` has the index of each by name. */
export function orderFeeds(
  feeds: unknown,
  inputs: readonly Port[],
  positions: ReadonlyMap<string, number>,
  surplusRule: SurplusRule,
): Feed[] {
  const names = () => listed([...positions.keys()]);
  if (!isRecord(feeds) || ArrayBuffer.isView(feeds.data)) {
    throw invalidInput(`feeds must be an object with a value for each input: ${names()}`);
  }
  const isSurplus = (name: string) => !positions.has(name) && feeds[name] !== undefined;
  const given = Object.keys(feeds);
  if (given.some(isSurplus)) surplusRule(given.filter(isSurplus), positions);
  return inputs.map(({ name, type }) => {
    try {
      const value = feeds[name];
      if (value !== undefined) return toFeed(value, type, 0);
    } catch (cause) {
      const code = cause instanceof OnnxletError ? cause.code : "INVALID_INPUT";
      throw new OnnxletError(code, `input ${quoted(name)}: ${messageOf(cause)}`, { cause });
    }
    if (type.kind === "optional") return null;
    throw invalidInput(`input ${quoted(name)} is missing; the model's inputs are ${names()}`);
  });
}
