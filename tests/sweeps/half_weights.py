"""Products with weights that are large enough to be held in 16 bits."""

import numpy as np
from sweep import graph_case, node


def with_a_whole_epilogue(rng):
    nodes = [
        node("Gemm", "a, b, bias", "product", {"transB": 1}),
        node("Add", "product, residual", "sum"),
        node("Relu", "sum", "y"),
    ]
    for kind, rows, depth, columns in (("float16", 390, 330, 401), ("bfloat16", 1, 4100, 34)):
        a, bias = rng.tensor([rows, depth]), rng.tensor([columns])
        b, residual = (
            rng.tensor([columns, depth], kind).astype(np.float32),
            rng.tensor([rows, columns]),
        )
        y = np.maximum(a.astype(np.float64) @ b.T + bias + residual, 0)
        inputs = {"a": a, "b": b, "bias": bias, "residual": residual}
        yield graph_case(nodes, 21, inputs, ["y"], expected=y, constants=["b", "bias"])
