"""Operators whose operands broadcast, against NumPy and Python's own integers."""

from functools import reduce

import numpy as np
from _operands import any_shape, broadcastable, edgy, forms, is_float, wide
from sweep import EXACT, case, element_types, f32, in_one_session, opsets


def _on_integers(function, a, b):
    """Computes without overflow, and wraps the result into a's type."""
    exact = np.frompyfunc(lambda x, y: function(int(x), int(y)) % 2**64, 2, 1)(a, b)
    return np.array(exact, np.uint64).astype(a.dtype)


def _divide(a, b):
    if is_float(a.dtype.name):
        return a / b
    return _on_integers(lambda x, y: abs(x) // abs(y) * (1 if (x < 0) == (y < 0) else -1), a, b)


FUNCTIONS = {
    "Add": np.add,
    "And": np.logical_and,
    "BitwiseAnd": np.bitwise_and,
    "BitwiseOr": np.bitwise_or,
    "BitwiseXor": np.bitwise_xor,
    "Div": _divide,
    "Equal": np.equal,
    "Greater": np.greater,
    "GreaterOrEqual": np.greater_equal,
    "Less": np.less,
    "LessOrEqual": np.less_equal,
    "Mul": np.multiply,
    "Or": np.logical_or,
    "Sub": np.subtract,
    "Xor": np.logical_xor,
}


def _operands(rng, element_type, count=2, broadcasts=True):
    shape = any_shape(rng)
    shapes = [broadcastable(rng, shape) if broadcasts else shape for _ in range(count)]
    return [edgy(rng, each, element_type) for each in shapes]


def _divisor(b):
    return b if is_float(b.dtype.name) else np.where(b == 0, b.dtype.type(3), b)


def every_opset_and_element_type(rng):
    for operator, function in FUNCTIONS.items():
        for opset, element_type in forms(rng, operator):
            a, b = _operands(rng, element_type, broadcasts=opset >= 7)
            b = _divisor(b) if operator == "Div" else b
            expected = function(wide(a), wide(b))
            yield case(operator, opset, [a, b], expected=expected, tolerance=EXACT)


def broadcasting_across_blocks(rng):
    shapes = [[3, 1100], [1100, 3], [2, 37, 7, 7], [5, 3, 2, 130], [2, 3, 2, 3, 2, 3, 5], [70, 33]]
    for shape in shapes * 4:
        element_type = rng.pick(["float32", "float32", "uint8", "int16", "int64"])
        a, b = (rng.tensor(broadcastable(rng, shape), element_type) for _ in range(2))
        yield case("Sub", 14, [a, b], expected=a - b, tolerance=EXACT)


def changing_shapes(rng):
    pairs = [([2, 3], [3]), ([2, 1], [5]), ([0, 3], [1]), ([1, 1], [4]), ([2, 3], [3])]
    operands = [(rng.tensor(a), rng.tensor(b)) for a, b in pairs]
    yield in_one_session(*(case("Mul", 14, [a, b], expected=a * b) for a, b in operands))


def old_opsets_broadcast_at_an_axis(rng):
    for operator, function in FUNCTIONS.items():
        for opset in [each for each in opsets(operator) if each < 7] * 3:
            element_type = rng.pick(element_types(operator, opset))
            shape = rng.shape(rng.int(1, 4))
            first = rng.int(0, len(shape) - 1)
            last = rng.pick([len(shape), rng.int(first, len(shape))])
            a = rng.tensor(shape, element_type)
            b = rng.tensor(shape[first:last], element_type)
            b = _divisor(b) if operator == "Div" else b
            attrs = {"broadcast": 1, "axis": None if last == len(shape) else first}
            aligned = b.reshape(shape[first:last] + [1] * (len(shape) - last))
            yield case(operator, opset, [a, b], attrs, expected=function(wide(a), wide(aligned)))


def remainders(rng):
    for opset, element_type in forms(rng, "Mod"):
        for fmod in (1,) if is_float(element_type) and opset < 28 else (0, 1):
            a, b = _operands(rng, element_type)
            y = (np.fmod if fmod else np.mod)(wide(a), wide(_divisor(b)))
            yield case("Mod", opset, [a, _divisor(b)], {"fmod": fmod}, expected=y, tolerance=EXACT)


def shifts_within_and_past_the_width(rng):
    shifts = {
        "LEFT": lambda x, by: x << by if by >= 0 else 0,
        "RIGHT": lambda x, by: x >> (by if by >= 0 else 64),
    }
    for opset, element_type in forms(rng, "BitShift"):
        for direction, shift in shifts.items():
            x = edgy(rng, any_shape(rng), element_type)
            least = 0 if "uint" in element_type else -2
            most = 8 * x.itemsize + (2 if opset >= 28 else -1)
            by = rng.tensor(broadcastable(rng, x.shape), element_type, least, most)
            y = _on_integers(shift, x, by)
            yield case("BitShift", opset, [x, by], {"direction": direction}, expected=y)


def powers_of_floats(rng):
    for opset, element_type in forms(rng, "Pow"):
        if not is_float(element_type):
            continue
        x, exponent = _operands(rng, element_type, broadcasts=opset >= 7)
        yield case("Pow", opset, [x, exponent], expected=wide(x) ** wide(exponent))
    for exponent_type in element_types("Pow", 15, "T1"):
        x = rng.tensor([7])
        exponent = rng.tensor([3, 1], exponent_type, 0 if "uint" in exponent_type else -4, 4)
        yield case("Pow", 15, [x, exponent], expected=wide(x) ** exponent.astype(np.float64))


def common_exponents(rng):
    for exponent in (2, 3, 0.5, -0.5, -1, 1, 0):
        x = edgy(rng, [41], "float32")
        # NumPy takes a root for a lone exponent of 0.5, and that differs at -infinity.
        y = np.power(wide(x), np.full(41, float(exponent)))
        shape = rng.pick([[], [1], [1, 1]])
        y = y.reshape(np.broadcast_shapes(y.shape, shape))
        yield case("Pow", 15, [x, f32(exponent).reshape(shape)], expected=y)


def powers_of_integers_are_exact(rng):
    for element_type, largest in (("int32", 13), ("int64", 27)):
        for exponent_type in ("int64", "uint8", "int32"):
            x, exponent = (
                rng.tensor([20], element_type, -5, 5),
                rng.tensor([20], exponent_type, 0, largest),
            )
            yield case("Pow", 15, [x, exponent], expected=_on_integers(pow, x, exponent))
        x, exponent = rng.tensor([20], element_type, 1, 9), f32(rng.ints(20, -2, 6)) / 2
        yield case("Pow", 15, [x, exponent], expected=np.trunc(x ** wide(exponent)))


def prelu(rng):
    for opset, element_type in forms(rng, "PRelu"):
        x = rng.tensor(any_shape(rng, 2), element_type)
        shape = broadcastable(rng, x.shape) if opset >= 7 else [rng.pick([1, x.shape[1]])]
        slope = rng.tensor(shape, element_type)
        aligned = slope if opset >= 7 else slope.reshape(shape + [1] * (x.ndim - 2))
        y = np.where(wide(x) < 0, wide(x) * wide(aligned), wide(x))
        yield case("PRelu", opset, [x, slope], expected=y)


def any_number_of_operands(rng):
    functions = {"Max": np.maximum, "Min": np.minimum, "Sum": np.add, "Mean": np.add}
    for operator, function in functions.items():
        for opset, element_type in forms(rng, operator):
            inputs = _operands(rng, element_type, rng.int(1, 4), broadcasts=opset >= 8)
            y = reduce(function, map(wide, inputs))
            yield case(
                operator, opset, inputs, expected=y / len(inputs) if operator == "Mean" else y
            )


def where(rng):
    for opset, element_type in [*forms(rng, "Where"), *[(16, "float32")] * 6]:
        shape = any_shape(rng)
        condition = rng.tensor(broadcastable(rng, shape), "bool")
        a, b = (edgy(rng, broadcastable(rng, shape), element_type) for _ in range(2))
        y = np.where(condition, a, b)
        fault = "it turns -0 into 0" if is_float(element_type) else None
        inputs = [condition, a, b]
        yield case("Where", opset, inputs, expected=y, tolerance=EXACT, onnxruntime_fault=fault)
