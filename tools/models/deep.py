"""Very many small residual blocks, which show how loading grows with the number of nodes."""

from pathlib import Path

import numpy as np
from reference import record

import onnx
from onnx import helper, numpy_helper

WIDTH = 4
NODES_IN_BLOCK = 5


def blocks(node_count: int) -> onnx.ModelProto:
    rng = np.random.default_rng(0)
    count = node_count // NODES_IN_BLOCK
    nodes, weights = [], []
    for i in range(count):
        matrix = rng.normal(0, 1e-3, (WIDTH, WIDTH)).astype(np.float32)
        weights.append(numpy_helper.from_array(matrix, f"w{i}"))
        nodes += [
            helper.make_node("MatMul", [f"x{i}", f"w{i}"], [f"product{i}"]),
            helper.make_node("Add", [f"product{i}", "bias"], [f"sum{i}"]),
            helper.make_node("Sigmoid", [f"sum{i}"], [f"gate{i}"]),
            helper.make_node("Mul", [f"sum{i}", f"gate{i}"], [f"step{i}"]),
            helper.make_node("Add", [f"x{i}", f"step{i}"], [f"x{i + 1}"]),
        ]
    weights.append(numpy_helper.from_array(np.full(WIDTH, 1e-4, np.float32), "bias"))
    x, y = (
        helper.make_tensor_value_info(f"x{i}", onnx.TensorProto.FLOAT, ["batch", WIDTH])
        for i in (0, count)
    )
    graph = helper.make_graph(nodes, "blocks", [x], [y], weights)
    return helper.make_model(graph, ir_version=9, opset_imports=[helper.make_opsetid("", 19)])


def deep(folder: Path) -> None:
    onnx.save(blocks(100_000), folder / "model.onnx")
    onnx.save(blocks(10_000), folder / "tenth.onnx")
    record(folder, {"x0": np.linspace(-1, 1, 2 * WIDTH, dtype=np.float32).reshape(2, WIDTH)})
