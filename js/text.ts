// Text from bytes, by the language alone: a worklet has no TextDecoder.

/** An engine takes only so many arguments. */
const CHUNK_BYTES = 1 << 13;

/** Each byte as one character. */
export function latin1(bytes: Uint8Array): string {
  let text = "";
  for (let start = 0; start < bytes.length; start += CHUNK_BYTES) {
    text += Reflect.apply(String.fromCharCode, null, bytes.subarray(start, start + CHUNK_BYTES));
  }
  return text;
}

/** Reads such characters as UTF-8. If they are not, they stay, so that names remain distinct. */
export function fromUtf8(text: string): string {
  try {
    return /[\x80-\xff]/.test(text) ? decodeURIComponent(escape(text)) : text;
  } catch {
    return text;
  }
}
