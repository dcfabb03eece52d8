export type ErrorCode =
  | "LOAD_FAILED"
  | "INVALID_MODEL"
  | "UNSUPPORTED"
  | "INVALID_INPUT"
  | "LIMIT"
  | "OUT_OF_MEMORY"
  | "RELEASED"
  | "DEVICE_LOST"
  | "GPU_FAILED";

/** Every failure of the library. Sessions go on working after one. */
export class OnnxletError extends Error {
  override name = "OnnxletError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
  }
}

export function invalidInput(message: string): OnnxletError {
  return new OnnxletError("INVALID_INPUT", message);
}

export function loadFailed(message: string, cause?: unknown): OnnxletError {
  return new OnnxletError("LOAD_FAILED", message, cause ? { cause } : undefined);
}

/** A name for a message, with its control characters escaped. */
export function quoted(name: string): string {
  return JSON.stringify(name.length > 300 ? `${name.slice(0, 300)}...` : name);
}

export function listed(names: readonly string[]): string {
  const shown = names.slice(0, 12).map(quoted).join(", ") || "none";
  return names.length > 12 ? `${shown} and ${names.length - 12} more` : shown;
}

/** "Float32Array", "Object", "Null". Unlike instanceof, it holds for values of other realms. */
export function classOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice(8, -1);
}

/** Any value of a caller's, for a message. */
export function shown(value: unknown): string {
  if (typeof value === "string") return quoted(value);
  return Object(value) === value ? classOf(value) : String(value);
}

/** The value of the setting called `name`, which must be among `choices`. */
export function oneOf<T>(choices: readonly string[], value: T, name: string): T {
  if (choices.includes(value as string)) return value;
  throw invalidInput(`${name} ${shown(value)} is not among ${listed(choices)}`);
}

export function checkObject<T>(value: T, what: string): T {
  if (typeof value === "object" && value !== null) return value;
  throw invalidInput(`found ${classOf(value)} where an object of ${what} belongs`);
}

export function messageOf(error: unknown): string {
  return (error as Error | undefined)?.message ?? String(error);
}
