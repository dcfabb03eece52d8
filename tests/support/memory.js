// What a session costs.
import { library } from "./library.js";

/** The bytes that the runtime holds for a new session of this model. */
export async function bytesHeldBy(bytes) {
  const { bytesInUse } = library.env[Symbol.for("onnxlet.internals")];
  const session = await library.InferenceSession.create(bytes);
  try {
    return await bytesInUse();
  } finally {
    await session.release();
  }
}
