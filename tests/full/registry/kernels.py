"""Writes a line for each operator of native onnxruntime's CPU provider: kernels.py OUTPUT

A line has the operator's kernels, each with its opsets and the element types of its first input,
and a model of one such node, with which to ask another build whether it has the operator.
"""

import base64
import sys
from collections import defaultdict

from case_format import TYPE_NAMES, write_lines
from onnxruntime.capi import _pybind_state as registry

import onnx
from onnx import helper

SAMPLES = {"INT": 2, "INTS": [1], "FLOAT": 1.0}

schemas = defaultdict(list)
for schema in sorted(registry.get_all_operator_schema(), key=lambda each: each.since_version):
    schemas[schema.domain, schema.name].append(schema)


def schema_of(kernel):
    history = schemas[kernel.domain, kernel.op_name]
    return [each for each in history if each.since_version <= kernel.version_range[0]][-1]


def element_types(kernel, parameter):
    """The codes of the tensor types that both the kernel and its schema allow."""
    allowed = kernel.type_constraints.get(parameter.typeStr, parameter.types)
    names = [text[len("tensor(") : -1] for text in parameter.types if text.startswith("tensor(")]
    return sorted(
        onnx.TensorProto.DataType.Value(name.upper())
        for name in names
        if f"tensor({name})" in allowed
    )


def describe(kernel):
    first, last = kernel.version_range
    codes = [code for each in schema_of(kernel).inputs[:1] for code in element_types(kernel, each)]
    return {"first": first, "last": last, "types": [TYPE_NAMES[code] for code in codes]}


def smallest_model(kernel):
    schema = schema_of(kernel)
    inputs = [
        helper.make_tensor_value_info(each.name, min(element_types(kernel, each), default=1), None)
        for each in schema.inputs[: schema.min_input]
    ]
    outputs = [onnx.ValueInfoProto(name=f"y{i}") for i in range(max(schema.min_output, 1))]
    required = [each for each in schema.attributes.values() if each.required]
    attrs = {each.name: SAMPLES.get(each.type.name, "") for each in required}
    names = ([info.name for info in infos] for infos in (inputs, outputs))
    node = helper.make_node(schema.name, *names, domain=schema.domain, **attrs)
    versions = {"": 21, schema.domain: schema.since_version}
    model = helper.make_model(
        helper.make_graph([node], "smallest", inputs, outputs),
        opset_imports=[helper.make_opsetid(*each) for each in versions.items()],
        ir_version=10,
    )
    return base64.b64encode(model.SerializeToString()).decode()


operators = defaultdict(list)
for kernel in registry.get_all_opkernel_def():
    if kernel.provider == "CPUExecutionProvider":
        operators[f"{kernel.domain}.{kernel.op_name}".lstrip(".")].append(kernel)
write_lines(
    sys.argv[1],
    (
        {"op": op, "kernels": list(map(describe, kernels)), "model": smallest_model(kernels[0])}
        for op, kernels in sorted(operators.items())
    ),
)
