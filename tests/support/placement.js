// Which device ran the nodes of a case, since a node without a shader gives the right answer too.
import { decodeValue } from "./cases.js";

/** The profile of a case's first data set, or none if it fails. */
export async function nodesOf({ InferenceSession, Tensor }, { model, dataSets }, options) {
  const wrap = (type, data, dims) => new Tensor(type, data, dims);
  const feeds = Object.entries(dataSets[0].inputs).map(([name, x]) => [name, decodeValue(x, wrap)]);
  let session;
  try {
    session = await InferenceSession.create(Buffer.from(model, "base64"), options);
    return (await session.profile(Object.fromEntries(feeds))).nodes;
  } catch {
    return [];
  } finally {
    await session?.release();
  }
}
