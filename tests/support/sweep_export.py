"""Turns the cases of a sweep file into models and data: sweep_export.py OUTPUT SWEEP.py"""

import inspect
import runpy
import sys
from pathlib import Path

import numpy as np
from case_format import TYPE_NAMES, all_nodes, encode_case, to_array, write_lines
from onnx.reference import ReferenceEvaluator
from sweep import ARITHMETIC, DATA_MOVES, FROM_REFERENCE
from sweep_random import Random

import onnx
from onnx import helper, numpy_helper

ONLY_MOVE_DATA = {
    *("CenterCropPad", "Clip", "Compress", "Concat", "ConcatFromSequence", "Constant"),
    *("ConstantOfShape", "DepthToSpace", "Expand", "Flatten", "Gather", "GatherElements"),
    *("GatherND", "GlobalMaxPool", "Identity", "Max", "MaxPool", "MaxUnpool", "Min", "OneHot"),
    *("Pad", "ReduceMax", "ReduceMin", "Reshape", "ReverseSequence", "SequenceAt", "Slice"),
    *("SpaceToDepth", "Split", "SplitToSequence", "Squeeze", "TensorScatter", "Tile", "TopK"),
    *("Transpose", "Trilu", "Unique", "Unsqueeze", "Where"),
}


def is_tensor(value):
    return not (value is None or isinstance(value, list | dict))


def normalized(value):
    if isinstance(value, list):
        return [normalized(item) for item in value]
    return to_array(value) if is_tensor(value) else value


def element_type(value):
    return helper.np_dtype_to_tensor_dtype(to_array(value).dtype)


def type_of(value, shape=None):
    if isinstance(value, list):
        return helper.make_sequence_type_proto(type_of(value[0] if value else np.float32(0)))
    if isinstance(value, dict):
        key, item = next(iter(value.items()))
        return helper.make_map_type_proto(element_type(key), type_of(item, []))
    if value is None:
        return helper.make_optional_type_proto(type_of(np.float32(0)))
    return helper.make_tensor_type_proto(element_type(value), shape)


def choose_constants(case, rng):
    """Only tensors that are the same in every run can be constants."""
    first = case.runs[0][0]
    fixed = [
        name
        for name, value in first.items()
        if is_tensor(value) and name not in case.types
        if all(inputs[name] is value for inputs, _ in case.runs)
    ]
    weights = [name for name in fixed if name != next(iter(first))]
    # Folding all of a case tests the least, so that is the rarest choice.
    choices = [[]] * 3 + [weights] * 4 + [[name for name in fixed if rng.chance()]]
    return rng.pick(choices)


def declare_input(name, case, is_symbolic):
    values = [inputs[name] for inputs, _ in case.runs]
    shape = None
    if is_tensor(values[0]) and len({np.ndim(value) for value in values}) == 1:
        sizes = zip(*(np.shape(value) for value in values), strict=True)
        shape = [
            f"{name}_{axis}" if is_symbolic or len(set(seen)) > 1 else seen[0]
            for axis, seen in enumerate(sizes)
        ]
    return helper.make_value_info(name, case.types.get(name) or type_of(values[0], shape))


def build_model(case, constants, is_symbolic):
    inputs = case.runs[0][0]
    graph = helper.make_graph(
        case.nodes,
        "sweep",
        [declare_input(name, case, is_symbolic) for name in inputs if name not in constants],
        [onnx.ValueInfoProto(name=name, type=case.types.get(name)) for name in case.outputs],
        [numpy_helper.from_array(to_array(inputs[name]), name) for name in constants],
    )
    versions = {node.domain: 1 for node in all_nodes(case.nodes)} | case.opsets
    imports = [helper.make_opsetid(domain, version) for domain, version in versions.items()]
    ir_version = max(helper.find_min_ir_version_for(imports, ignore_unknown=True), 8)
    return helper.make_model(graph, opset_imports=imports, ir_version=ir_version)


def inferred_output_types(model):
    inferred = onnx.shape_inference.infer_shapes(model).graph
    types = {info.name: info.type for info in [*inferred.output, *inferred.value_info]}
    return [types[info.name] for info in model.graph.output]


def cast(value, declared, inputs):
    """Where onnx infers no type, an oracle's float64 stands for that of the first float input."""
    if isinstance(value, list):
        return [cast(item, declared.sequence_type.elem_type, inputs) for item in value]
    if not is_tensor(value):
        return value
    if declared.tensor_type.elem_type:
        return value.astype(helper.tensor_dtype_to_np_dtype(declared.tensor_type.elem_type))
    tensors = [to_array(each) for each in inputs.values() if is_tensor(each)]
    floats = [each.dtype for each in tensors if "float" in each.dtype.name]
    return value.astype(floats[0]) if floats and value.dtype == np.float64 else value


def describe(case, constants):
    """What a failure is printed with, so that it can be understood without opening the case."""

    def show_node(node):
        attrs = [f"{a.name}={helper.get_attribute_value(a)!r:.60}" for a in node.attribute]
        return " ".join(
            f"{node.op_type}-{case.opsets.get(node.domain, 1)} {' '.join(attrs)}".split()
        )

    def show_input(name, value):
        if not is_tensor(value):
            return f"{name}: {type(value).__name__}"
        array = to_array(value)
        kind = f"{'const ' * (name in constants)}{TYPE_NAMES[element_type(array)]}"
        elements = f"={array.tolist()}" if array.ndim < 2 and array.size <= 8 else ""
        return f"{name}: {kind}{list(array.shape)}{elements}"

    inputs = [show_input(name, value) for name, value in case.runs[0][0].items()]
    return "; ".join([*map(show_node, case.nodes), *inputs])


def export(name, case, rng):
    constants = choose_constants(case, rng) if case.constants is None else case.constants
    constants = [each for each in case.runs[0][0] if each in constants]
    note = describe(case, constants)
    try:
        model = build_model(case, constants, is_symbolic=rng.chance(0.3))
        types = inferred_output_types(model)
        data_sets = []
        for inputs, expected in case.runs:
            feeds = {key: normalized(each) for key, each in inputs.items() if key not in constants}
            if expected is FROM_REFERENCE:
                expected = ReferenceEvaluator(model).run(None, feeds)
            pairs = zip(expected, types, strict=True)
            outputs = [cast(normalized(value), declared, inputs) for value, declared in pairs]
            data_sets.append((list(feeds.values()), outputs))
    except Exception as error:
        error.add_note(f"in {name}: {note}")
        raise
    for info, declared, value in zip(model.graph.output, types, outputs, strict=True):
        is_known = declared.WhichOneof("value") not in (None, "tensor_type")
        info.type.CopyFrom(declared if is_known else type_of(value))
    moves = all(node.op_type in ONLY_MOVE_DATA for node in case.nodes)
    tolerance = case.tolerance or (DATA_MOVES if moves else ARITHMETIC)
    fault = {"onnxruntimeFault": case.onnxruntime_fault} if case.onnxruntime_fault else {}
    return encode_case(name, model, data_sets, tolerance, note) | fault


def export_file(path):
    """Each public generator function of the file is a sweep, seeded by its name."""
    sys.path.append(str(Path(path).parent))
    for name, sweep in runpy.run_path(path, run_name="sweeps").items():
        if inspect.isgeneratorfunction(sweep) and sweep.__module__ == "sweeps" and name[0] != "_":
            choices = Random(f"constants of {name}")
            cases = [export(f"{name}#{i}", c, choices) for i, c in enumerate(sweep(Random(name)))]
            assert cases, f"{name} yields no case"
            yield from cases


if __name__ == "__main__":
    np.seterr(all="ignore")
    write_lines(sys.argv[1], export_file(sys.argv[2]))
