// Code for onnxruntime-common's types. The test compiles it as it is, and with its import changed.
import * as ort from "onnxruntime-common";
import { type Env, env, InferenceSession, Tensor, type TypedTensor } from "onnxruntime-common";

const flags: Env.WebAssemblyFlags = env.wasm;
flags.numThreads = 2;
flags.wasmPaths = { wasm: new URL("https://example.com/a.wasm") };
ort.env.wasm.wasmPaths = "/ort/";
ort.env.logLevel = "error";
ort.env.webgpu.powerPreference = "high-performance";

const gpu: InferenceSession.WebGpuExecutionProviderOption = { name: "webgpu" };
const external: ort.ExternalDataFileType[] = ["w.bin", { path: "w", data: new Blob() }];
const options: InferenceSession.SessionOptions = {
  executionProviders: [gpu, { name: "webnn", deviceType: "npu" }, { name: "cpu" }, "wasm"],
  externalData: external,
  freeDimensionOverrides: { batch: 1 },
  graphOptimizationLevel: "all",
  preferredOutputLocation: { y: "gpu-buffer" },
  logSeverityLevel: 3,
  extra: { session: { disable_prepacking: "1" } },
};

const floats: TypedTensor<"float32"> = new Tensor("float32", [1, 2], [2]);
const ids: BigInt64Array = new Tensor("int64", [1, 2]).data;
const texts: string[] = new ort.Tensor(["a"]).data;
const halves: Uint16Array = new Tensor("float16", new Uint16Array(1)).data;
// @ts-expect-error The data is not of the type.
new Tensor("float32", texts, 1);

export function like(type: Tensor.Type, data: Tensor.DataType, dims: number[]): ort.Tensor {
  return new Tensor(type, data, dims);
}

export async function adapt(session: InferenceSession): Promise<unknown> {
  ort.TRACE("CPU", "start");
  ort.TRACE_FUNC_BEGIN();
  const adapter: ort.LoraAdapter = await ort.LoraAdapter.create("a.onnx_adapter");
  return session.run({}, { activeLoraAdapters: [adapter] });
}

export async function use(picture: HTMLImageElement): Promise<unknown[]> {
  const factory: ort.InferenceSessionFactory = InferenceSession;
  const session: InferenceSession = await factory.create(new ArrayBuffer(8), 0, 8, options);
  const feeds: Record<string, ort.OnnxValue> = { x: floats.reshape([1, 2]) };
  feeds[session.inputNames[0]] = await Tensor.fromImage(picture, { resizedWidth: 8 });
  const running: InferenceSession.RunOptions = { tag: "a" };
  const outputs: InferenceSession.ReturnType = await session.run(feeds, { y: null }, running);
  const again: ort.InferenceSession.OnnxValueMapType = await session.run(outputs, ["y"]);
  const [first]: readonly InferenceSession.ValueMetadata[] = session.inputMetadata;
  const shape: readonly (number | string)[] = first.isTensor ? first.shape : [];
  const scores = (await again.y.getData(true)) as Float32Array;
  const image: ImageData = again.y.toImageData({ format: "BGR", norm: { mean: 255 } });
  const buffer = again.y.location === "gpu-buffer" ? again.y.gpuBuffer : undefined;
  again.y.dispose();
  await session.release();
  return [ids, halves, shape, scores, image, buffer, again.y instanceof Tensor];
}
