// The part of chromium-models.test.js that runs in the page.
import { env, InferenceSession, Tensor } from "../../dist/index.js";
import { checkCases } from "../../tools/models/agreement.js";
import { addressReader } from "../../tools/models/cases.js";

export default async function check({ name, folder, threads }) {
  env.wasm.numThreads = threads;
  const session = await InferenceSession.create(`${folder}/model.onnx`);
  return checkCases(name, addressReader(folder), session, Tensor);
}
