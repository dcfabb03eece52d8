"""Writes cases that real converters and optimizers make: converted.py OUTPUT

The models are small and seeded. Each must hold the operators of com.microsoft that it is here for.
"""

import io
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from case_format import encode_case, write_lines
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model
from skl2onnx import to_onnx
from skl2onnx.common.data_types import StringTensorType
from sklearn.feature_extraction import FeatureHasher
from sklearn.neighbors import KNeighborsRegressor
from sweep import ARITHMETIC
from transformers import BertConfig, BertModel

import onnx

rng = np.random.default_rng(0)


def case(name, model, operators, data_sets):
    found = {node.op_type for node in model.graph.node if node.domain == "com.microsoft"}
    assert found >= set(operators), f"{name} has only {found}"
    return encode_case(name, model, data_sets, ARITHMETIC)


def sentences(batch, length):
    """Token ids, a mask with padding at the end, and segment ids."""
    mask = np.arange(length) < rng.integers(2, length, [batch, 1], endpoint=True)
    return [rng.integers(0, 50, mask.shape), mask.astype(np.int64), rng.integers(0, 2, mask.shape)]


def exported_bert():
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_attention_heads": 4, "intermediate_size": 48}
    config = BertConfig(
        50,
        num_hidden_layers=2,
        max_position_embeddings=16,
        initializer_range=0.2,
        attn_implementation="eager",
        **sizes,
    )
    net = BertModel(config, add_pooling_layer=False).eval()
    for name, weights in net.named_parameters():
        if "bias" in name or "LayerNorm" in name:
            weights.data += 0.2 * torch.randn_like(weights)
    names = ["input_ids", "attention_mask", "token_type_ids"]
    file = io.BytesIO()
    torch.onnx.export(
        net,
        tuple(map(torch.from_numpy, sentences(2, 5))),
        file,
        input_names=names,
        output_names=["states"],
        dynamic_axes={name: {0: "batch", 1: "length"} for name in [*names, "states"]},
        opset_version=17,
        dynamo=False,
    )
    return net, onnx.load_from_string(file.getvalue())


def berts(folder):
    """By onnxruntime's recipe. The float model's oracle is PyTorch, the other's onnxruntime."""
    net, exported = exported_bert()
    optimized = optimize_model(exported, "bert", 4, 32, opt_level=0)
    optimized.save_model_to_file(str(folder / "float.onnx"))
    feeds = [sentences(1, 7), sentences(3, 12)]
    answers = [[net(*map(torch.from_numpy, each))[0].detach().numpy()] for each in feeds]
    fused = ["EmbedLayerNormalization", "Attention", "SkipLayerNormalization", "BiasGelu"]
    yield case("bert", onnx.load(folder / "float.onnx"), fused, [*zip(feeds, answers, strict=True)])

    # With 7 bits, onnxruntime's sums of products cannot saturate.
    quantize_dynamic(
        folder / "float.onnx",
        folder / "int8.onnx",
        weight_type=QuantType.QInt8,
        reduce_range=True,
        extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
    )
    session = onnxruntime.InferenceSession(folder / "int8.onnx")
    names = [info.name for info in session.get_inputs()]
    data_sets = [(each, session.run(None, dict(zip(names, each, strict=True)))) for each in feeds]
    quantized = ["QEmbedLayerNormalization", "QAttention"]
    yield case("bert-int8", onnx.load(folder / "int8.onnx"), quantized, data_sets)


def nearest_neighbours():
    known, queries = (rng.standard_normal([rows, 6], np.float32) for rows in (40, 9))
    # With weights="distance", skl2onnx 1.20 writes a graph that weighs all neighbours alike.
    fitted = KNeighborsRegressor(3).fit(known, known[:, :1] * known[:, 1:2])
    model = to_onnx(fitted, queries, options={"optim": "cdist"})
    answers = fitted.predict(queries).astype(np.float32)
    return case("nearest-neighbours", model, ["CDist"], [([queries], [answers])])


def feature_hasher():
    words = np.array([["a"], ["cat"], ["naïve"], ["two words"], ["日本語"]], object)
    hasher = FeatureHasher(16, input_type="string", dtype=np.float32).fit(words)
    model = to_onnx(hasher, initial_types=[("words", StringTensorType([None, 1]))])
    counts = hasher.transform(words).toarray()
    return case("feature-hasher", model, ["MurmurHash3"], [([words], [counts])])


with tempfile.TemporaryDirectory() as folder:
    write_lines(sys.argv[1], [*berts(Path(folder)), nearest_neighbours(), feature_hasher()])
