// The files that the clients of webgpu.test.js fetch, as their users would serve them.
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { model as realModel, repositories } from "../../../tools/models/index.js";
import { f32, i64, model, node, seeded } from "../../support/index.js";

const { floats } = seeded(19);

/** The models by the names that transformers.js gives their files. */
const FORMATS = {
  minilm: {
    "": "minilm",
    _fp16: "minilm-fp16",
    _quantized: "minilm-int8",
    _q4: "minilm-q4",
    _q4f16: "minilm-q4f16",
  },
  smollm2: { _q4: "smollm2-q4", _q4f16: "smollm2-q4f16" },
  kokoro: { "": "kokoro" },
};

/** One layer of attention, whose cache is most of its memory. */
function tinyDecoder() {
  const cache = "float32[batch_size,2,past_sequence_length,64]";
  const past = ["past_key_values.0.key", "past_key_values.0.value"];
  const outputs = ["logits", "present.0.key", "present.0.value"];
  const heads = { q_num_heads: 2, kv_num_heads: 2, is_causal: 1 };
  return model({
    inputs: { input_ids: "int64[batch_size,length]", [past[0]]: cache, [past[1]]: cache },
    initializers: { table: floats([16, 128]), head: floats([128, 16]) },
    nodes: [
      node("Gather", "table, input_ids", "x"),
      node("Attention", ["x", "x", "x", "", ...past], ["y", ...outputs.slice(1)], heads),
      node("MatMul", "y, head", "logits"),
    ],
    outputs,
  });
}

/** It has the inputs, outputs and kinds of layer of ISNet, which takes a software adapter minutes. */
function smallSegmenter() {
  const same = { pads: [1, 1, 1, 1] };
  return model({
    inputs: { input: "float32[1,3,1024,1024]" },
    initializers: {
      stem: floats([4, 3, 3, 3]),
      inner: floats([4, 4, 3, 3], -0.3, 0.3),
      last: floats([1, 8, 1, 1]),
      twice: f32([1, 1, 2, 2]),
      whole: i64([1, 1, 1024, 1024]),
    },
    nodes: [
      node("Conv", "input, stem", "a", { ...same, strides: [4, 4] }),
      node("Relu", "a", "fine"),
      node("MaxPool", "fine", "b", { kernel_shape: [2, 2], strides: [2, 2], ceil_mode: 1 }),
      node("Conv", "b, inner", "coarse", { pads: [2, 2, 2, 2], dilations: [2, 2] }),
      node("Resize", "coarse, , twice", "c", { mode: "linear" }),
      node("Concat", "c, fine", "both", { axis: 1 }),
      node("Conv", "both, last", "d"),
      node("Resize", "d, , , whole", "e", { mode: "linear" }),
      node("Sigmoid", "e", "output"),
    ],
    outputs: ["output"],
  });
}

export function writeFiles(folder) {
  const place = (path) => {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    return join(folder, path);
  };
  for (const [name, formats] of Object.entries(FORMATS)) {
    const source = name === "kokoro" ? realModel(name) : join(repositories(), name);
    for (const file of ["config.json", "tokenizer.json", "tokenizer_config.json"]) {
      symlinkSync(join(source, file), place(`${name}/${file}`));
    }
    for (const [suffix, format] of Object.entries(formats)) {
      symlinkSync(join(realModel(format), "model.onnx"), place(`${name}/onnx/model${suffix}.onnx`));
    }
  }

  const sizes = {
    num_hidden_layers: 1,
    hidden_size: 128,
    num_attention_heads: 2,
    num_key_value_heads: 2,
  };
  writeFileSync(place("tiny/config.json"), JSON.stringify({ model_type: "llama", ...sizes }));
  writeFileSync(place("tiny/onnx/model.onnx"), tinyDecoder());

  // The library also fetches onnxruntime's files, which onnxlet has no use for.
  const segmenter = smallSegmenter();
  const chunks = [{ name: "model", offsets: [0, segmenter.length] }];
  const resources = { "/models/isnet_fp16": { chunks, size: segmenter.length } };
  for (const ending of ["wasm", "mjs", "jsep.wasm", "jsep.mjs"]) {
    resources[`/onnxruntime-web/ort-wasm-simd-threaded.${ending}`] = { chunks: [], size: 0 };
  }
  writeFileSync(place("imgly/model"), segmenter);
  writeFileSync(place("imgly/resources.json"), JSON.stringify(resources));
}
