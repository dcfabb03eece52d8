// The library, for ONNXLET_PEER. Each model that a test runs becomes a seed in ONNXLET_SEEDS.
import * as onnxlet from "onnxlet";
import { writeSeed } from "./seed.js";

export * from "onnxlet";

export const InferenceSession = {
  async create(model, options) {
    const session = await onnxlet.InferenceSession.create(model, options);
    const run = session.run.bind(session);
    session.run = async (feeds, ...rest) => {
      const outputs = await run(feeds, ...rest);
      writeSeed(process.env.ONNXLET_SEEDS, model, feeds);
      return outputs;
    };
    return session;
  },
};
