"""Small seeded decoders as onnxruntime-genai's model builder writes them: built_decoders.py FOLDER

Each gets a folder with `model.onnx` and `generation.json`, which holds the caches to start from,
and the feeds and native onnxruntime's last logits for each step of a greedy generation.
"""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import onnxruntime_genai
import safetensors.torch
import tokenizers
import torch
import transformers

# The builder's modules import each other by their bare names.
sys.path.insert(0, str(Path(onnxruntime_genai.__file__).parent / "models"))
import builder

WINDOW = 8
# The slack makes a windowed cache drop four rows at a time.
CAPACITY = WINDOW + 3
# A prompt, a chunk that is longer than a windowed cache, and then single tokens.
CHUNKS = [5, 13] + [1] * 22
VOCABULARY = 96

SIZES: dict[str, Any] = {
    "vocab_size": VOCABULARY,
    "hidden_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 32,
    "max_position_embeddings": 128,
    "initializer_range": 0.15,
    "tie_word_embeddings": False,
    "bos_token_id": 1,
    "eos_token_id": 2,
    "pad_token_id": 0,
}
WINDOWED: dict[str, Any] = {
    "sliding_window": WINDOW,
    "layer_types": ["sliding_attention", "full_attention"],
}


def gemma() -> Any:
    config = transformers.Gemma2Config(**SIZES, **WINDOWED, intermediate_size=96)
    return transformers.Gemma2ForCausalLM(config)


def gpt_oss() -> Any:
    experts = {"intermediate_size": 96, "num_local_experts": 6, "num_experts_per_tok": 2}
    return transformers.GptOssForCausalLM(transformers.GptOssConfig(**SIZES, **WINDOWED, **experts))


def qwen3() -> Any:
    return transformers.Qwen3ForCausalLM(transformers.Qwen3Config(**SIZES, intermediate_size=96))


def qwen3_5() -> Any:
    """Linear attention and full attention in turn, with routed experts and a shared one."""
    text = SIZES | {
        "layer_types": ["linear_attention", "full_attention"],
        "linear_key_head_dim": 16,
        "linear_value_head_dim": 16,
        "linear_num_key_heads": 2,
        "linear_num_value_heads": 4,
        "moe_intermediate_size": 32,
        "shared_expert_intermediate_size": 32,
        "num_experts": 6,
        "num_experts_per_tok": 2,
        "rope_parameters": {
            "rope_type": "default",
            "rope_theta": 10000.0,
            "partial_rotary_factor": 0.5,
            "mrope_section": [3, 3, 2],
            "mrope_interleaved": True,
        },
    }
    vision = {"depth": 1, "hidden_size": 16, "intermediate_size": 16, "num_heads": 1}
    config = transformers.Qwen3_5MoeConfig(text_config=text, vision_config=vision)
    return transformers.Qwen3_5MoeForConditionalGeneration(config)


def add_mxfp4_experts(file: Path) -> None:
    """The builder quantizes gpt-oss's experts from the 4-bit floats that it is published in."""
    tensors = safetensors.torch.load_file(file)
    for name in [
        name for name in tensors if name.endswith(("experts.gate_up_proj", "experts.down_proj"))
    ]:
        experts, depth, columns = tensors[name].shape
        blocks = (experts, columns, depth // 32)
        tensors[f"{name}_blocks"] = torch.randint(256, (*blocks, 16), dtype=torch.uint8)
        tensors[f"{name}_scales"] = torch.randint(121, 124, blocks, dtype=torch.uint8)
    safetensors.torch.save_file(tensors, file, {"format": "pt"})


def save_source(make: Any, folder: str) -> None:
    torch.manual_seed(0)
    model = make()
    # Biases and the weights of norms start out as constants, which would hide their order.
    for parameter in model.parameters():
        parameter.data += 0.05 * torch.randn_like(parameter)
    model.save_pretrained(folder)
    if make is gpt_oss:
        add_mxfp4_experts(Path(folder) / "model.safetensors")
    words = tokenizers.models.WordLevel({f"w{i}": i for i in range(VOCABULARY)}, "w0")
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizers.Tokenizer(words))
    tokenizer.save_pretrained(folder)


def build(make: Any, folder: Path, precision: str, provider: str, *options: str) -> None:
    with tempfile.TemporaryDirectory() as source, tempfile.TemporaryDirectory() as cache:
        save_source(make, source)
        folder.mkdir(parents=True, exist_ok=True)
        arguments = (None, source, str(folder), precision, provider, cache)
        parsed = builder.parse_extra_options(*arguments, ["hf_token=false", *options])
        builder.create_model(*arguments, **parsed)


def first_cache(declared: Any) -> Any:
    """A cache that grows starts empty, and the others as zeros."""
    sizes = {"batch_size": 1, "past_sequence_length": 0, "past_sliding_length": CAPACITY}
    element_type = declared.type[len("tensor(") : -1].replace("float", "float32")
    sizes["kv_cache_dim"] = SIZES["head_dim"] // (2 if element_type == "uint8" else 1)
    return np.zeros([sizes.get(dim, dim) for dim in declared.shape], element_type)


def described(tensors: dict[str, Any]) -> dict[str, Any]:
    return {
        name: {"type": str(value.dtype), "dims": value.shape, "data": value.ravel().tolist()}
        for name, value in tensors.items()
    }


def generate(model: Path, folder: Path) -> None:
    session = onnxruntime.InferenceSession(model / "model.onnx")
    inputs = {each.name: each for each in session.get_inputs()}
    cache = {name: first_cache(each) for name, each in inputs.items() if name.startswith("past")}
    record: dict[str, Any] = {"cache": described(cache), "steps": []}
    names = [each.name for each in session.get_outputs()]
    # The builder lists the presents in the order of their pasts.
    record["presents"] = dict(zip(cache, (name for name in names if name != "logits"), strict=True))
    rng = np.random.default_rng(0)
    length, token = 0, 1
    for count in CHUNKS:
        positions = np.arange(length, length + count)
        length += count
        feeds = {
            "input_ids": np.array([[token, *rng.integers(VOCABULARY, size=count - 1)]]),
            "attention_mask": np.ones([1, length], np.int64),
        }
        if "position_ids" in inputs:
            # An image's tokens have three positions that differ.
            is_multimodal = len(inputs["position_ids"].shape) == 3
            streams = np.stack([positions, positions // 2, positions % 5])[:, None]
            feeds["position_ids"] = streams if is_multimodal else positions[None]
        outputs = dict(zip(names, session.run(None, feeds | cache), strict=True))
        cache = {past: outputs[present] for past, present in record["presents"].items()}
        logits = outputs["logits"][0, -1]
        token = int(logits.argmax())
        record["steps"].append({"feeds": described(feeds), "logits": logits.tolist()})
    (folder / "generation.json").write_text(json.dumps(record))


def main(root: Path) -> None:
    # By default the builder lets activations be rounded to 8 bits, which each runtime does its way.
    exact = "accuracy_level=1"
    root.mkdir(parents=True, exist_ok=True)
    scales = root / "cache-scales.json"
    scales.write_text(json.dumps({"scales": {"k_scales": [0.5, 0.6], "v_scales": [0.4, 0.5]}}))
    small_cache = ("kv_cache_quant_scheme=int4_per_tensor", f"kv_cache_scale_file={scales}")
    build(gemma, root / "gemma-q4", "int4", "cpu", exact)
    build(gemma, root / "gemma-4-bit-cache", "fp32", "cpu", *small_cache)
    build(gpt_oss, root / "gpt-oss", "fp32", "cpu")
    build(gpt_oss, root / "gpt-oss-q4", "int4", "cpu", exact)
    build(qwen3_5, root / "qwen3.5-moe", "fp32", "cpu", "exclude_embeds=false")
    for model in root.glob("*/model.onnx"):
        generate(model.parent, model.parent)
    # For WebGPU the norms of Q and K move into GroupQueryAttention, where onnxruntime's CPU
    # provider refuses them. So the answers are those of the same weights built for the CPU.
    build(qwen3, root / "qwen3-webgpu", "fp32", "webgpu")
    with tempfile.TemporaryDirectory() as twin:
        build(qwen3, Path(twin), "fp32", "cpu")
        generate(Path(twin), root / "qwen3-webgpu")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
