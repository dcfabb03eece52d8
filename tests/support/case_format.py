"""The portable form of a test case: one line of JSON, which cases.js reads.

    {name, note, operators, model, tolerance, dataSets: [{inputs: {name: value}, outputs: {...}}]}

A tensor is {type, dims, data}, with ONNX's raw_data in base64 or a list of strings as its data.
A sequence is a list, a map is {keys: tensor, values: tensor}, and an empty optional is null.
"""

import base64
import json

import numpy as np

from onnx import TensorProto, helper, numpy_helper

TYPE_NAMES = {number: name.lower() for name, number in TensorProto.DataType.items()} | {
    TensorProto.FLOAT: "float32",
    TensorProto.DOUBLE: "float64",
}
TYPE_NUMBERS = {name: number for number, name in TYPE_NAMES.items()}


def dtype(name):
    """The numpy type for an element type's name in JavaScript, such as "bfloat16" or "string"."""
    return helper.tensor_dtype_to_np_dtype(TYPE_NUMBERS[name])


def to_array(value):
    if isinstance(value, TensorProto):
        return numpy_helper.to_array(value)
    array = np.asarray(value)
    return array.astype(object) if array.dtype.kind in "US" else array


def encode_value(value):
    if value is None:
        return None
    if isinstance(value, list):
        return [encode_value(item) for item in value]
    if isinstance(value, dict):
        keys, values = np.array(list(value)), np.array(list(value.values()))
        return {"keys": encode_value(keys), "values": encode_value(values)}
    tensor = numpy_helper.from_array(to_array(value))
    if tensor.data_type == TensorProto.STRING:
        data = [text.decode() for text in tensor.string_data]
    else:
        data = base64.b64encode(tensor.raw_data).decode()
    return {"type": TYPE_NAMES[tensor.data_type], "dims": list(tensor.dims), "data": data}


def decode_value(value):
    if value is None:
        return None
    if isinstance(value, list):
        return [decode_value(item) for item in value]
    if "keys" in value:
        keys, values = decode_value(value["keys"]), decode_value(value["values"])
        return dict(zip(keys.tolist(), values.tolist(), strict=True))
    if value["type"] == "string":
        return np.array(value["data"], object).reshape(value["dims"])
    raw_data = base64.b64decode(value["data"])
    data_type = TYPE_NUMBERS[value["type"]]
    return to_array(TensorProto(data_type=data_type, dims=value["dims"], raw_data=raw_data))


def encode_values(values):
    return {name: encode_value(value) for name, value in values.items()}


def all_nodes(nodes):
    for node in nodes:
        yield node
        for attribute in node.attribute:
            for graph in [attribute.g, *attribute.graphs]:
                yield from all_nodes(graph.node)


def feed_names(model):
    constants = {tensor.name for tensor in model.graph.initializer}
    return [info.name for info in model.graph.input if info.name not in constants]


def encode_case(name, model, data_sets, tolerance, note=""):
    """`data_sets` has pairs of lists: the values of `feed_names(model)` and of the outputs."""
    nodes = [*model.graph.node, *(node for function in model.functions for node in function.node)]
    output_names = [info.name for info in model.graph.output]
    assert data_sets, f"{name} has no data"
    return {
        "name": name,
        "note": note,
        "operators": sorted({node.op_type for node in all_nodes(nodes)}),
        "model": base64.b64encode(model.SerializeToString()).decode(),
        "tolerance": tolerance,
        "dataSets": [
            {
                "inputs": encode_values(dict(zip(feed_names(model), inputs, strict=True))),
                "outputs": encode_values(dict(zip(output_names, outputs, strict=True))),
            }
            for inputs, outputs in data_sets
        ],
    }


def write_lines(path, records):
    with open(path, "w") as file:
        for record in records:
            print(json.dumps(record, separators=(",", ":")), file=file)
