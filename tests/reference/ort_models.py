"""Writes small .ort files that have each part of that format: ort_models.py OUTPUT"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from case_format import encode_case, write_lines
from ort_format import variants
from sweep import ARITHMETIC

import onnx
from onnx import helper, numpy_helper, parser

rng = np.random.default_rng(0)


def floats(*shape):
    return rng.standard_normal(shape).astype(np.float32)


def model_of(text, **weights):
    header = '<ir_version: 9, opset_import: ["": 17, "ai.onnx.ml": 2], producer_name: "maker">'
    model = parser.parse_model(header + text)
    model.graph.initializer.extend(numpy_helper.from_array(w, name) for name, w in weights.items())
    return model


def fused():
    """Its largest weight is external data. The optimizer makes FusedConv, FusedGemm and Gelu."""
    text = """g (float[batch, 2, 4, 4] x) => (float[batch, 17] y) {
        c = Conv <pads = [1, 1, 1, 1], auto_pad = "NOTSET"> (x, kernel)
        r = LeakyRelu <alpha = 0.25> (c)
        f = Flatten <axis = -3> (r)
        m = Gemm <alpha = 0.125> (f, matrix)
        t = Tanh (m)
        d = Div (t, root)
        e = Erf (d)
        p = Add (e, one)
        q = Mul (t, p)
        y = Mul (q, half)
    }"""
    scalars = {"root": np.float32(2**0.5), "one": np.float32(1), "half": np.float32(0.5)}
    model = model_of(text, kernel=floats(4, 2, 3, 3), matrix=floats(64, 17), **scalars)
    helper.set_model_props(model, {"作者": "名"})
    return model, [[floats(1, 2, 4, 4)], [floats(2, 2, 4, 4)]]


def subgraphs():
    """Two levels of them read a sparse initializer of the main graph."""
    text = """g (float[4] x, bool flag, int64 trips) => (float[4] y) {
        y = Loop (trips, "", x) <body = body (int64 i, bool going, float[4] a)
                => (bool still, float[4] b) {
            still = Identity (going)
            b = If (flag) <
                then_branch = yes () => (float[4] sum) { sum = Add (a, sparse) },
                else_branch = no () => (float[4] product) <float[4] own = {1, -2, 3, -4}> {
                    product = Mul (a, own)
                }>
        }>
    }"""
    model = model_of(text)
    values = numpy_helper.from_array(floats(2), "sparse")
    indices = numpy_helper.from_array(np.array([1, 3]))
    model.graph.sparse_initializer.append(helper.make_sparse_tensor(values, indices, [4]))
    return model, [[floats(4), np.array(flag), np.array(3)] for flag in [True, False]]


def other_values():
    """Strings, sequences and maps, and attributes that are tensors or lists."""
    text = """g (string[n] words, seq(float[?]) rows, int64[1] size)
            => (seq(map(string, float)) scores, string[?] more, float[?] joined, int64[?] filled) {
        codes = ai.onnx.ml.LabelEncoder <keys_strings = ["a", "größe"], values_floats = [0.5, -2.0],
            default_float = 7.0> (words)
        scores = ai.onnx.ml.ZipMap <classlabels_strings = ["p", "q", "r"]> (codes)
        more = Concat <axis = 0> (words, known)
        joined = ConcatFromSequence <axis = 0> (rows)
        filled = ConstantOfShape <value = int64[1] {-9007199254740993}> (size)
    }"""
    model = model_of(text, known=np.array(["", "名"], object))
    return model, [[np.array(["größe", "b", "a"]), [floats(2), floats(1)], np.array([2])]]


def cases():
    for make in [fused, subgraphs, other_values]:
        model, feeds = make()
        data_sets = [(each, [None] * len(model.graph.output)) for each in feeds]
        case = encode_case(make.__name__, model, data_sets, ARITHMETIC)
        with tempfile.TemporaryDirectory() as folder:
            path = str(Path(folder, "model.onnx"))
            onnx.save(model, path, save_as_external_data=True)
            found = variants(case, path)
        assert found, f"onnxruntime does not convert {make.__name__}"
        yield from found


write_lines(sys.argv[1], cases())
