// Has the tests of the CPU run on WebGPU. ONNXLET_LIMITS=default gives them a device with the
// default limits and no optional feature.
import { installDawn, pollGently } from "../../tools/webgpu/dawn.js";

export async function useWebGpu({ InferenceSession, env }) {
  pollGently();
  const gpu = await installDawn();
  if (process.env.ONNXLET_LIMITS === "default") {
    env.webgpu.device = await (await gpu.requestAdapter()).requestDevice();
    Object.defineProperty(gpu, "wgslLanguageFeatures", { value: new Set() });
  }
  const create = InferenceSession.create.bind(InferenceSession);
  InferenceSession.create = (model, options) =>
    create(model, { executionProviders: ["webgpu"], ...options });
}
