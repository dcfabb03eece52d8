// Code for what onnxlet adds, and for onnxruntime's tensors as feeds.
import onnxlet, { InferenceSession, inspect, OnnxletError, type Profile, Tensor } from "onnxlet";
import { env } from "onnxlet/static";
import { Tensor as TheirTensor } from "onnxruntime-common";

export async function use(response: Response, signal: AbortSignal): Promise<unknown[]> {
  env.wasm.url = new URL("https://example.com/");
  await using session = await InferenceSession.create(response, {
    signal,
    onProgress: ({ phase, loaded, total }) => phase === "load" && loaded / (total ?? 1),
  });
  const feeds = { x: new TheirTensor([true]), list: [new Tensor("bfloat16", new Uint16Array(1))] };
  using y = session.runSync(feeds, { resident: ["y"], consume: ["x"] }).y;
  const profile: Profile = await session.profile({ y, nothing: null }, { signal });
  const provider: "wasm" | "webgpu" = session.provider;
  const view = Tensor.fromGpuBuffer(y.gpuBuffer, { dataType: "int32", dims: [y.gpuBuffer.size] });
  const elements: Int32Array = await view.getData();
  const unsupported: string[] = (await inspect("model.onnx")).unsupported;
  // @ts-expect-error There is no such code.
  return [profile, provider, elements, unsupported, onnxlet.env, new OnnxletError("WRONG", "")];
}
