// Real models for the full tests and the benchmark, each made on first use.
import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { python } from "../setup/python.js";
import { pytorchPython } from "../setup/pytorch.js";
import { cached, root, setUp, stop } from "../setup/shell.js";

/** Raise this when a recipe changes what it writes. */
const REVISION = "1";

/** These are timed, and never profiled, so that they stand for nets that no one has tuned for. */
const HELD_OUT = ["mnasnet", "resnext50", "inception-v3", "efficientnetv2-s"];

/** The Python modules of this folder, and the models that each has a function for. */
const recipes = {
  classifiers: ["resnet18", "resnet50", "resnet18-int8"],
  embeddings: ["minilm", "minilm-int8", "minilm-fp16", "minilm-q4", "minilm-q4f16", "minilm-bnb4"],
  ocr: ["ppocr-det", "ppocr-rec"],
  silero: ["silero-vad"],
  speech: ["piper", "kokoro", "kokoro-int8"],
  decoder: ["smollm2-q4", "smollm2-fp16", "smollm2-q4f16"],
  decoder_gguf: ["smollm2-gguf"],
  hub_transformers: [
    "vit",
    "detr",
    "whisper-encoder",
    "whisper-decoder",
    "wav2vec2",
    "distilgpt2",
    "smollm2-fp32",
    "smollm2-int8",
    "distilbert-sst2",
  ],
  transcription: ["whisper-tiny", "whisper-tiny-int8"],
  tabular: ["sklearn-forest", "xgboost", "lightgbm"],
  deep: ["deep"],
  seeded_vision: [
    "mobilenetv2",
    "efficientnet-b0",
    "mobilenetv3",
    "shufflenetv2",
    "squeezenet",
    "densenet121",
    "googlenet",
    "regnet-y",
    "convnext-tiny",
    "unet",
    "yolo",
    ...HELD_OUT,
  ],
  photo_unets: ["unet-photo", "unet-resize", "unet-crop"],
  keras_vision: ["keras-mobilenetv2", "keras-resnet50"],
};

/**
 * The modules that need no PyTorch, and the file of tools/requirements that each needs instead.
 * @type {Record<string, string>}
 */
const REQUIREMENTS = { deep: "onnxruntime", keras_vision: "keras", silero: "onnxruntime" };

/** Every model that is an ONNX file. */
export const onnxModels = Object.values(recipes)
  .flat()
  .filter((name) => ![...recipes.decoder_gguf, ...recipes.transcription].includes(name));

/** The benchmark's sets. */
export const sets = {
  float: ["mobilenetv2", "resnet18", "resnet50", "minilm", "ppocr-det", "ppocr-rec", "silero-vad"],
  int8: ["minilm-int8", "resnet18-int8"],
  "4-bit": ["smollm2-q4"],
  chat: ["smollm2-fp32", "smollm2-fp16", "smollm2-int8", "smollm2-q4"],
  speech: ["piper", "kokoro"],
  whisper: recipes.transcription,
  pretrained: [
    "vit",
    "detr",
    "whisper-encoder",
    "wav2vec2",
    "distilgpt2",
    "distilbert-sst2",
    "kokoro-int8",
  ],
  vision: recipes.seeded_vision.filter((name) => !["mobilenetv2", ...HELD_OUT].includes(name)),
  "held-out": HELD_OUT,
  keras: recipes.keras_vision,
};

/** The models that repositories.py lays out. */
const IN_REPOSITORIES = [
  "minilm",
  "distilbert-sst2",
  "resnet18",
  "whisper-encoder",
  "whisper-decoder",
  "smollm2-q4",
  "piper",
];

/**
 * The folder of a model. It holds `model.onnx`, and the inputs and native onnxruntime's outputs
 * that cases.js reads. A Keras model also has `model.tflite`; smollm2-gguf has only `model.gguf`,
 * and those of transcription.py are repositories for transformers.js.
 * @param {string} name
 * @returns {string}
 */
export function model(name) {
  const [module] =
    Object.entries(recipes).find(([, names]) => names.includes(name)) ??
    stop(`there is no model ${JSON.stringify(name)}; choose from ${onnxModels.join(", ")}`);
  return cached(join("models", name), REVISION, (folder) => {
    const interpreter = module in REQUIREMENTS ? python(REQUIREMENTS[module]) : pytorchPython();
    setUp(interpreter, [join(root, "tools", "models", "make.py"), module, name, folder]);
  });
}

/** @returns {string} A folder of repositories in the hub's layout, as transformers.js reads them. */
export function repositories() {
  const script = join(root, "tools", "models", "repositories.py");
  const folders = JSON.stringify(
    Object.fromEntries(IN_REPOSITORIES.map((name) => [name, model(name)])),
  );
  return cached("repositories", readFileSync(script) + folders, (folder) =>
    setUp(pytorchPython(), [script, folders, folder]),
  );
}

/**
 * @param {string} folder
 * @returns {import("./cases.js").Read}
 */
export function folderReader(folder) {
  return (file) => readFile(join(folder, file));
}
