// What users of each client write. Every job also tells how often it has dispatched a shader.
import { startCensus } from "./census.js";

const census = startCensus();
const VERSIONS = { 3: () => import("transformers-3"), 4: () => import("transformers-4") };
const LOCAL = {
  allowRemoteModels: false,
  allowLocalModels: true,
  localModelPath: "/",
  useBrowserCache: false,
};

async function counting(work) {
  let result;
  const { dispatches } = await census.during(async () => {
    result = await work();
  });
  return { result, dispatches };
}

async function transformers(version) {
  const library = await VERSIONS[version]();
  Object.assign(library.env, LOCAL);
  return library;
}

/** transformers.js refuses fp16 on an adapter without shader-f16, which onnxlet does not need. */
function claimFloat16Once() {
  navigator.gpu.requestAdapter = async () => {
    delete navigator.gpu.requestAdapter;
    return { features: new Set(["shader-f16"]) };
  };
}

export async function embed({ version, dtype, device }) {
  const { pipeline } = await transformers(version);
  if (dtype === "fp16" && device === "webgpu") claimFloat16Once();
  const extract = await pipeline("feature-extraction", "minilm", { dtype, device });
  const options = { pooling: "mean", normalize: true };
  return counting(async () => [...(await extract("The soup was cold.", options)).data]);
}

export async function chat({ version, dtype, device }) {
  const { pipeline } = await transformers(version);
  const generate = await pipeline("text-generation", "smollm2", { dtype, device });
  const options = { max_new_tokens: 4, do_sample: false };
  return counting(async () => (await generate("Once upon a", options))[0].generated_text);
}

/** The bytes on the GPU after each of many generations. */
export async function generateOften({ version, count }) {
  const { AutoModelForCausalLM, ones, Tensor } = await transformers(version);
  const model = await AutoModelForCausalLM.from_pretrained("tiny", {
    dtype: "fp32",
    device: "webgpu",
  });
  const bytes = [];
  while (bytes.length < count) {
    const ids = BigInt64Array.from({ length: 10 + (bytes.length % 5) }, (_, i) => BigInt(i));
    const input_ids = new Tensor("int64", ids, [1, ids.length]);
    await model.generate({ input_ids, attention_mask: ones(input_ids.dims), max_new_tokens: 4 });
    bytes.push(census.memory.bytes);
  }
  return bytes;
}

export async function speak({ device }) {
  Object.assign((await import("@huggingface/transformers")).env, LOCAL);
  const { KokoroTTS } = await import("kokoro-js");
  const voice = await KokoroTTS.from_pretrained("kokoro", { dtype: "fp32", device });
  return counting(async () => [...(await voice.generate("Hi.")).audio]);
}

/** The opacity of each pixel of a picture with a disc in it. */
export async function removeBackground({ device }) {
  const library = await import("@imgly/background-removal");
  const canvas = new OffscreenCanvas(48, 32);
  const context = canvas.getContext("2d");
  context.fillStyle = "navy";
  context.fillRect(0, 0, 48, 32);
  context.fillStyle = "orange";
  context.arc(24, 16, 10, 0, 7);
  context.fill();
  const options = {
    device,
    publicPath: `${location.origin}/imgly/`,
    output: { format: "image/x-rgba8" },
  };
  return counting(async () => {
    const blob = await library.removeBackground(await canvas.convertToBlob(), options);
    return [...new Uint8Array(await blob.arrayBuffer()).filter((_, i) => i % 4 === 3)];
  });
}
