// Five pipelines of transformers.js, as its users call them, in Node and in pages.
import { env, pipeline, RawImage } from "@huggingface/transformers";

const SENTENCES = [
  "What a lovely morning for a walk.",
  "The soup was cold and the waiter was rude.",
];

const TASKS = {
  "feature-extraction": {
    model: "minilm",
    use: async (extract) =>
      (await extract(SENTENCES, { pooling: "mean", normalize: true })).tolist(),
  },
  "text-classification": { model: "sst2", use: (classify) => classify(SENTENCES, { top_k: 2 }) },
  "image-classification": {
    model: "resnet",
    use: async (classify, read) =>
      classify(await RawImage.fromBlob(new Blob([await read("cat.png")]))),
  },
  "automatic-speech-recognition": {
    model: "whisper",
    use: async (transcribe, read) =>
      transcribe(new Float32Array(await read("hello.f32")), { language: "en" }),
  },
  "text-generation": {
    model: "smollm2",
    dtype: "q4",
    use: (generate) =>
      generate([{ role: "user", content: "What is the capital of France?" }], {
        max_new_tokens: 12,
        do_sample: false,
      }),
  },
};

/** `models` is the path of the repositories, and `read` gives a file there as an ArrayBuffer. */
export async function runPipeline(task, models, read, device) {
  Object.assign(env, { allowRemoteModels: false, allowLocalModels: true, localModelPath: models });
  const { model, dtype = "fp32", use } = TASKS[task];
  const run = await pipeline(task, model, { dtype, device });
  const result = await use(run, read);
  await run.dispose();
  return { result, versions: env.backends.onnx.versions };
}
