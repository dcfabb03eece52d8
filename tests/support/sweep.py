"""What the files of tests/sweeps make their cases with. tests/README.md shows how."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from case_format import dtype as dtype
from case_format import to_array

import onnx
from onnx import helper, numpy_helper

# compare.js says what the fields mean.
EXACT = {"rtol": 0, "atol": 0}
DATA_MOVES = {"rtol": 1e-5, "atol": 1e-7}
ARITHMETIC = {"rtol": 1e-4, "atol": 1e-6, "arithmetic": True}

FROM_REFERENCE = object()


@dataclass
class Case:
    nodes: list
    opsets: dict
    outputs: list
    runs: list  # Pairs of inputs by name and a tuple of expected outputs, or FROM_REFERENCE.
    constants: list | None
    tolerance: dict | None
    types: dict
    onnxruntime_fault: str | None


def i64(values):
    return np.array(values, np.int64)


def f32(values):
    return np.array(values, np.float32)


def split_domain(operator):
    domain, _, name = operator.rpartition(".")
    return domain, name


@cache
def _history(operator):
    history = onnx.defs.get_all_schemas_with_history()
    found = [schema for schema in history if (schema.domain, schema.name) == split_domain(operator)]
    return sorted(found, key=lambda schema: schema.since_version)


def opsets(operator):
    """The opsets in which an operator appeared or changed."""
    return [schema.since_version for schema in _history(operator) if not schema.deprecated]


def element_types(operator, opset, constraint="T"):
    """The element types of the tensors that a type constraint allows at an opset."""
    schema = [schema for schema in _history(operator) if schema.since_version <= opset][-1]
    allowed = {c.type_param_str: c.allowed_type_strs for c in schema.type_constraints}[constraint]
    names = [text[len("tensor(") : -1] for text in allowed if text.startswith("tensor(")]
    return [{"float": "float32", "double": "float64"}.get(name, name) for name in names]


def _attribute(operator, name, value):
    declared = [s.attributes[name].type.name for s in _history(operator) if name in s.attributes]
    kind = declared[-1] if declared else ""
    if isinstance(value, np.ndarray):
        is_tensor = kind in ("", "TENSOR")
        value = numpy_helper.from_array(to_array(value)) if is_tensor else value.tolist()
    if kind in ("FLOAT", "FLOATS"):
        value = np.array(value, np.float64).tolist()
    if isinstance(value, list | tuple) and not value:
        return onnx.AttributeProto(name=name, type=kind or "INTS")
    return helper.make_attribute(name, value)


def node(operator, inputs, outputs, attrs=None):
    """Names are a list, or a string with commas. Attributes that are None are left out."""
    domain, name = split_domain(operator)
    inputs, outputs = (
        [part.strip() for part in names.split(",")] if isinstance(names, str) else names
        for names in (inputs, outputs)
    )
    result = helper.make_node(name, inputs, outputs, domain=domain or None)
    given = {key: value for key, value in (attrs or {}).items() if value is not None}
    result.attribute.extend(_attribute(operator, key, value) for key, value in given.items())
    return result


def graph_case(
    nodes,
    opset,
    inputs,
    outputs,
    *,
    expected=FROM_REFERENCE,
    constants=None,
    tolerance=None,
    types=None,
    onnxruntime_fault=None,
):
    """A case of several nodes.

    opset: the default domain's version, or versions by domain.
    inputs: values by name. A list is a sequence, a dict a map and None an empty optional.
    expected: a value, or a tuple with one for each output. Tensors are cast to the output's type.
    constants: the inputs that are initializers; by default a seeded choice.
    types: TypeProtos by name, for the inputs and outputs whose type their value does not tell.
    onnxruntime_fault: how onnxruntime departs on this case from both the specification and the
        framework that exports it. Each text must be needed by a case of its family.
    """
    if expected is not FROM_REFERENCE and not isinstance(expected, tuple):
        expected = (expected,)
    versions = opset if isinstance(opset, dict) else {"": opset}
    runs = [(inputs, expected)]
    return Case(
        nodes, versions, outputs, runs, constants, tolerance, types or {}, onnxruntime_fault
    )


def case(operator, opset, inputs, attrs=None, *, outputs=None, constants=None, **options):
    """A case of one node, with inputs x0, x1, ... and outputs y0, y1, ...

    opset: the version of the operator's domain, which is written as in "ai.onnx.ml.Scaler".
    inputs: a list of values; None leaves one out.
    outputs: their number, or a list of flags that say which are asked for.
    constants: the positions of the inputs that are initializers. For the rest see `graph_case`.
    """
    if outputs is None:
        expected = options.get("expected")
        outputs = len(expected) if isinstance(expected, tuple) else 1
    wanted = [True] * outputs if isinstance(outputs, int) else outputs
    input_names = ["" if value is None else f"x{index}" for index, value in enumerate(inputs)]
    output_names = [f"y{index}" if flag else "" for index, flag in enumerate(wanted)]
    return graph_case(
        [node(operator, input_names, output_names, attrs)],
        {"": 21, split_domain(operator)[0]: opset},
        {name: value for name, value in zip(input_names, inputs, strict=True) if name},
        [name for name in output_names if name],
        constants=None if constants is None else [f"x{index}" for index in constants],
        **options,
    )


def in_one_session(first, *others):
    """Joins cases of the same nodes, to check that a session follows changing inputs and shapes."""
    assert all(other.nodes == first.nodes for other in others)
    return replace(first, runs=[run for each in (first, *others) for run in each.runs])
