import base64 from "onnxlet:embedded";

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/** The SIMD128 build. It is decoded by hand, since a worklet has no `atob`. */
export function embedded(): BufferSource {
  const values = new Uint8Array(128);
  for (let i = 0; i < 64; i++) values[DIGITS.charCodeAt(i)] = i;
  const bytes = new Uint8Array((base64.length * 3) >> 2);
  for (let i = 0; i < bytes.length; i++) {
    const digit = ((i * 4) / 3) | 0;
    const pair = (values[base64.charCodeAt(digit)] << 6) | values[base64.charCodeAt(digit + 1)];
    bytes[i] = pair >> (4 - 2 * (i % 3));
  }
  return bytes;
}
