"""Writes the trained kernels as an ONNX model: export.py KERNELS.npz MODEL.onnx"""

import sys

import numpy as np

import onnx
from onnx import helper, numpy_helper


def picture(name: str, height: str, width: str) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["batch", 3, height, width])


def graph(kernels: list[np.ndarray]) -> onnx.GraphProto:
    constants = {f"kernel{index}": kernel for index, kernel in enumerate(kernels)}
    constants["border"] = np.array([0, 0, 1, 1, 0, 0, 1, 1], np.int64)
    constants["scales"] = np.array([1, 1, 2, 2], np.float32)
    nodes: list[onnx.NodeProto] = []

    def add(operator: str, inputs: list[str], name: str, **attributes: object) -> str:
        nodes.append(
            helper.make_node(operator, inputs, [name], name, None, None, None, **attributes)
        )
        return name

    # Zeros around the picture would be an edge. Around the features they mean "flat".
    value = add("Pad", ["picture", "border"], "padded", mode="edge")
    value = add("Conv", [value, "kernel0"], "conv0", kernel_shape=[3, 3])
    for index in range(1, len(kernels)):
        inputs = [add("Relu", [value], f"relu{index}"), f"kernel{index}"]
        value = add("Conv", inputs, f"conv{index}", kernel_shape=[3, 3], pads=[1, 1, 1, 1])
    detail = add("DepthToSpace", [value], "detail", blocksize=2, mode="CRD")
    smooth = add("Resize", ["picture", "", "scales"], "smooth", mode="linear")
    add("Add", [smooth, detail], "upscaled")
    return helper.make_graph(
        nodes,
        "upscaler",
        [picture("picture", "height", "width")],
        [picture("upscaled", "double_height", "double_width")],
        [numpy_helper.from_array(array, name) for name, array in constants.items()],
    )


def main(source: str, destination: str) -> None:
    model = helper.make_model(
        graph(list(np.load(source).values())),
        ir_version=8,
        opset_imports=[helper.make_opsetid("", 18)],
        producer_name="onnxlet",
        doc_string="Doubles the size of an RGB picture with values from 0 to 1.",
    )
    onnx.checker.check_model(model, full_check=True)
    onnx.save(model, destination)


if __name__ == "__main__":
    main(*sys.argv[1:])
