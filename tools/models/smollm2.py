"""SmolLM2-135M-Instruct, a Llama-style decoder: its files from the hub."""

import json

from download import hub_file
from reference import Array
from safetensors.torch import load_file

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"

config = json.loads(hub_file(REPOSITORY, "config.json").read_text())
tokenizer_file = hub_file(REPOSITORY, "tokenizer.json")
head_size: int = config["hidden_size"] // config["num_attention_heads"]


def weights() -> dict[str, Array]:
    tensors = load_file(hub_file(REPOSITORY, "model.safetensors"))
    return {name: tensor.float().numpy() for name, tensor in tensors.items()}
