// Checks a caller's inputs, and brings them into one form. The runtime then checks them against
// the types and shapes that the model declares.
import type { Port, ValueType } from "./descriptions.js";
import { type Data, dataLength, type TypeName } from "./element-types.js";
import { classOf, invalidInput, listed, OnnxletError, quoted } from "./error.js";
import { residentOf, type Tensor } from "./tensor.js";
import { checkDims, elementType, toData } from "./tensor-data.js";
import type { TensorLike } from "./tensor-types.js";

export interface TensorFeed {
  type: TypeName;
  dims: readonly number[];
  data: Data;
}

export type Feed =
  | null
  | Feed[]
  | TensorFeed
  | { keys: TensorFeed; values: TensorFeed }
  | { resident: Tensor; isConsumed: boolean };

const MAX_NESTING = 32;

function tensorFeed({ type: name, dims, data: given }: TensorLike): TensorFeed {
  const type = elementType(name);
  const data = toData(type, given);
  checkDims(type, dims, data.length);
  return { type: type.name, dims, data };
}

function column(items: unknown[], declared: TypeName | undefined, numbers: TypeName): TensorFeed {
  const guess = { string: "string", bigint: "int64" }[typeof items[0] as string] ?? numbers;
  return tensorFeed({ type: declared ?? guess, dims: [items.length], data: items as number[] });
}

function toFeed(value: unknown, declared: ValueType | undefined, depth: number): Feed {
  if (value === null) return null;
  if (typeof value === "object" && "dims" in value && "type" in value) {
    const resident = residentOf(value);
    if (!resident) return tensorFeed(value as TensorLike);
    const tensor = value as Tensor;
    const type = elementType(tensor.type);
    checkDims(type, tensor.dims, dataLength(type, resident.size));
    return { resident: tensor, isConsumed: false };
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
): Feed[] {
  const names = () => listed([...positions.keys()]);
  if (!isRecord(feeds) || ArrayBuffer.isView(feeds.data)) {
    throw invalidInput(`feeds must be an object with a value for each input: ${names()}`);
  }
  for (const name of Object.keys(feeds)) {
    if (positions.has(name)) continue;
    throw invalidInput(
      `the model has no input ${quoted(name)}; its inputs are ${names()}. ` +
        "Initializers are constants, and cannot be fed",
    );
  }
  return inputs.map(({ name, type }) => {
    const value = feeds[name];
    if (value === undefined) {
      if (type.kind === "optional") return null;
      throw invalidInput(`input ${quoted(name)} is missing; the model's inputs are ${names()}`);
    }
    try {
      return toFeed(value, type, 0);
    } catch (error) {
      if (!(error instanceof OnnxletError)) throw error;
      throw new OnnxletError(error.code, `input ${quoted(name)}: ${error.message}`);
    }
  });
}
