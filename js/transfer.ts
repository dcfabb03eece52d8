/** The buffers of the typed arrays in a message, which can be handed over in place of a copy. */
export function buffersIn(message: unknown): ArrayBuffer[] {
  if (ArrayBuffer.isView(message)) return [message.buffer as ArrayBuffer];
  return typeof message === "object" && message ? Object.values(message).flatMap(buffersIn) : [];
}
