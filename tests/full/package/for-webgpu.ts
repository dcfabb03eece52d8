// Code for a program that has WebGPU's types.
import { env, InferenceSession, Tensor } from "onnxlet";

export async function use(device: GPUDevice, buffer: GPUBuffer): Promise<GPUBuffer> {
  env.webgpu.device = device;
  const session = await InferenceSession.create("model.onnx", {
    executionProviders: [{ name: "webgpu", device }],
  });
  return (await session.run({ x: Tensor.fromGpuBuffer(buffer, { dims: [1] }) })).y.gpuBuffer;
}
