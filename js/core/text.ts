// Text from bytes. A worklet has no TextDecoder.
import { read } from "@protobufjs/utf8";

export function utf8(bytes: Uint8Array): string {
  return read(bytes, 0, bytes.length);
}

/** The same for bytes that are one character each, as patterns and `unescape` have them. */
export function utf8OfCharacters(bytes: string): string {
  return utf8(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)));
}
