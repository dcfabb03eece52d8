"""SmolLM2 as the hub's 4-bit and float16 decoders are laid out, with GroupQueryAttention."""

from pathlib import Path
from typing import Any

import numpy as np
import smollm2
from generation import record_generation
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
from onnxruntime.transformers.float16 import convert_float_to_float16
from onnxruntime.transformers.onnx_model import OnnxModel
from reference import Array, Reference
from smollm2 import config, head_size

import onnx
from onnx import TensorProto, helper, numpy_helper

CONTRIB = "com.microsoft"
LAYERS = range(config["num_hidden_layers"])
CACHE = [f"{layer}.{part}" for layer in LAYERS for part in ("key", "value")]


class Builder:
    def __init__(self) -> None:
        self.weights = smollm2.weights()
        self.nodes: list[onnx.NodeProto] = []
        self.initializers: list[TensorProto] = []

    def constant(self, name: str, value: Array) -> str:
        self.initializers.append(numpy_helper.from_array(value, name))
        return name

    def weight(self, module: str) -> str:
        return self.constant(f"{module}.weight", self.weights[f"{module}.weight"])

    def node(self, op: str, inputs: list[str], name: str, *extra: str, **attributes: Any) -> str:
        """Adds a node that is named as its first output is."""
        self.nodes.append(helper.make_node(op, inputs, [name, *extra], name, **attributes))
        return name

    def linear(self, x: str, module: str) -> str:
        matrix = self.constant(f"{module}.weight", self.weights[f"{module}.weight"].T)
        return self.node("MatMul", [x, matrix], module)

    def add_and_normalize(self, stream: str, update: str, module: str) -> tuple[str, str]:
        """The sum and its RMS norm."""
        total = f"{module}.sum"
        op, inputs = "SkipSimplifiedLayerNormalization", [stream, update, self.weight(module)]
        self.node(op, inputs, module, "", "", total, domain=CONTRIB, epsilon=config["rms_norm_eps"])
        return total, module

    def attention_constants(self) -> None:
        """What all attention layers share: the lengths, from the mask, and the rotary tables."""
        one = self.constant("one", np.array([1], np.int64))
        length = self.node("ReduceSum", ["attention_mask", one], "length", keepdims=0)
        last = self.node("Sub", [length, one], "last")
        self.node("Cast", [last], "seqlens_k", to=TensorProto.INT32)
        shape = self.node("Shape", ["attention_mask"], "mask_shape")
        total = self.node("Gather", [shape, self.constant("axis", np.array(1, np.int64))], "total")
        self.node("Cast", [total], "total_length", to=TensorProto.INT32)
        frequencies = config["rope_theta"] ** (-np.arange(0, head_size, 2) / head_size)
        angles = np.outer(np.arange(config["max_position_embeddings"]), frequencies)
        self.constant("cos_cache", np.cos(angles).astype(np.float32))
        self.constant("sin_cache", np.sin(angles).astype(np.float32))

    def attention(self, x: str, layer: int) -> str:
        module = f"model.layers.{layer}.self_attn"
        projections = [self.linear(x, f"{module}.{part}_proj") for part in "qkv"]
        past = [f"past_key_values.{layer}.key", f"past_key_values.{layer}.value"]
        attended = self.node(
            "GroupQueryAttention",
            [*projections, *past, "seqlens_k", "total_length", "cos_cache", "sin_cache"],
            module,
            f"present.{layer}.key",
            f"present.{layer}.value",
            domain=CONTRIB,
            num_heads=config["num_attention_heads"],
            kv_num_heads=config["num_key_value_heads"],
            scale=head_size**-0.5,
            do_rotary=1,
            rotary_interleaved=0,
        )
        return self.linear(attended, f"{module}.o_proj")

    def feed_forward(self, x: str, module: str) -> str:
        gate, up = self.linear(x, f"{module}.gate_proj"), self.linear(x, f"{module}.up_proj")
        sigmoid = self.node("Sigmoid", [gate], f"{module}.sigmoid")
        silu = self.node("Mul", [gate, sigmoid], f"{module}.silu")
        return self.linear(self.node("Mul", [silu, up], f"{module}.gated"), f"{module}.down_proj")

    def decoder(self) -> None:
        self.attention_constants()
        stream = self.node("Gather", [self.weight("model.embed_tokens"), "input_ids"], "embedded")
        norms = [f"model.layers.{layer}.input_layernorm" for layer in LAYERS] + ["model.norm"]
        inputs = [stream, self.weight(norms[0])]
        x = self.node(
            "SimplifiedLayerNormalization", inputs, norms[0], epsilon=config["rms_norm_eps"]
        )
        for layer in LAYERS:
            module = f"model.layers.{layer}"
            update = self.attention(x, layer)
            stream, x = self.add_and_normalize(stream, update, f"{module}.post_attention_layernorm")
            update = self.feed_forward(x, f"{module}.mlp")
            stream, x = self.add_and_normalize(stream, update, norms[layer + 1])
        tied = self.constant("lm_head.weight", self.weights["model.embed_tokens.weight"].T)
        self.node("MatMul", [x, tied], "logits")


def float_model() -> onnx.ModelProto:
    def cache(prefix: str, length: str) -> list[onnx.ValueInfoProto]:
        shape = ["batch_size", config["num_key_value_heads"], length, head_size]
        return [declare(f"{prefix}.{name}", TensorProto.FLOAT, shape) for name in CACHE]

    declare = helper.make_tensor_value_info
    inputs = [
        declare("input_ids", TensorProto.INT64, ["batch_size", "sequence_length"]),
        declare("attention_mask", TensorProto.INT64, ["batch_size", "total_sequence_length"]),
        *cache("past_key_values", "past_sequence_length"),
    ]
    outputs = [
        declare(
            "logits", TensorProto.FLOAT, ["batch_size", "sequence_length", config["vocab_size"]]
        ),
        *cache("present", "total_sequence_length"),
    ]
    builder = Builder()
    builder.decoder()
    graph = helper.make_graph(builder.nodes, "smollm2", inputs, outputs, builder.initializers)
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid(CONTRIB, 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=10)


def in_four_bits(model: onnx.ModelProto) -> onnx.ModelProto:
    quantizer = MatMulNBitsQuantizer(model, block_size=32, is_symmetric=True)
    quantizer.process()
    quantized: onnx.ModelProto = quantizer.model.model
    return quantized


def in_float16(model: onnx.ModelProto) -> onnx.ModelProto:
    """The cache is float16 too, and the logits stay float32."""
    converted: onnx.ModelProto = convert_float_to_float16(
        model, keep_io_types=["logits"], disable_shape_infer=True
    )
    OnnxModel(converted).topological_sort()
    return converted


def save(model: onnx.ModelProto, folder: Path) -> None:
    onnx.save(model, folder / "model.onnx")
    record_generation(Reference(folder))


def smollm2_q4(folder: Path) -> None:
    save(in_four_bits(float_model()), folder)


def smollm2_fp16(folder: Path) -> None:
    save(in_float16(float_model()), folder)


def smollm2_q4f16(folder: Path) -> None:
    save(in_four_bits(in_float16(float_model())), folder)
