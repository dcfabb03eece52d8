// The numbers that C++ and these scripts must agree on, besides those in core/element-types.ts.
// tests/api/bridge/constants.test.js holds each against its definition on the other side.
import type { ErrorCode } from "../core/error.js";

/** In the order of Code, in C++. */
export const ERROR_CODES: ErrorCode[] = [
  "INVALID_MODEL",
  "UNSUPPORTED",
  "INVALID_INPUT",
  "LIMIT",
  "OUT_OF_MEMORY",
];

/** In the order of ValueType::Kind. */
export const TYPE_KINDS = ["unknown", "tensor", "sequence", "map", "optional"] as const;

/** What a value on the wire begins with. The first four are those of Value::Kind. */
export enum Tag {
  None,
  Tensor,
  Sequence,
  Map,
  Resident,
  Consumed,
  OnGpu,
  Kept,
}

/** What becomes of an output after a run. */
export enum Fetch {
  Skip,
  Copy,
  Resident,
}

/** The sizes of memory that wasm/CMakeLists.txt links for, in pages of 64 KB. */
export const INITIAL_PAGES = 64;
export const MAXIMUM_PAGES = 65536;
