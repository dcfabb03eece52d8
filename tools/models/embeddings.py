"""all-MiniLM-L6-v2 in the hub's formats. Those not downloaded are made by onnxruntime's tools."""

from pathlib import Path

import numpy as np
from download import from_hub, hub_file
from onnxruntime.quantization.matmul_bnb4_quantizer import MatMulBnb4Quantizer
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
from onnxruntime.transformers.float16 import convert_float_to_float16
from onnxruntime.transformers.onnx_model import OnnxModel
from reference import Feeds, record
from samples import PROSE
from tokenizers import Tokenizer

import onnx

REPOSITORY = "Xenova/all-MiniLM-L6-v2"


def tokenize(*texts: str) -> Feeds:
    tokenizer = Tokenizer.from_file(str(hub_file(REPOSITORY, "tokenizer.json")))
    tokenizer.enable_truncation(128)
    tokenizer.enable_padding()
    rows = tokenizer.encode_batch(texts)
    return {
        "input_ids": np.array([row.ids for row in rows], np.int64),
        "attention_mask": np.array([row.attention_mask for row in rows], np.int64),
        "token_type_ids": np.array([row.type_ids for row in rows], np.int64),
    }


def record_sentences(folder: Path, optimized: bool = False) -> None:
    """128 tokens, then a padded batch."""
    batch = tokenize("A cat sleeps.", PROSE[:140], "Where is the bus?")
    record(folder, tokenize(PROSE * 2), batch, optimized=optimized)


def save(model: onnx.ModelProto, folder: Path) -> None:
    sortable = OnnxModel(model)
    sortable.topological_sort()
    onnx.save(sortable.model, folder / "model.onnx")
    record_sentences(folder)


def float_model() -> onnx.ModelProto:
    return onnx.load_from_string(hub_file(REPOSITORY, "onnx/model.onnx").read_bytes())


def four_bit_model(symmetric: bool) -> onnx.ModelProto:
    quantizer = MatMulNBitsQuantizer(float_model(), block_size=32, is_symmetric=symmetric)
    quantizer.process()
    model: onnx.ModelProto = quantizer.model.model
    return model


def minilm(folder: Path) -> None:
    from_hub(REPOSITORY, "onnx/model.onnx", folder)
    record_sentences(folder)


def minilm_int8(folder: Path) -> None:
    from_hub(REPOSITORY, "onnx/model_quantized.onnx", folder)
    record_sentences(folder, optimized=True)


def minilm_fp16(folder: Path) -> None:
    save(convert_float_to_float16(float_model(), keep_io_types=True), folder)


def minilm_q4(folder: Path) -> None:
    save(four_bit_model(symmetric=False), folder)


def minilm_q4f16(folder: Path) -> None:
    save(convert_float_to_float16(four_bit_model(symmetric=True), keep_io_types=True), folder)


def minilm_bnb4(folder: Path) -> None:
    quantizer = MatMulBnb4Quantizer(float_model(), MatMulBnb4Quantizer.NF4, block_size=64)
    quantizer.process()
    save(quantizer.model.model, folder)
