"""QuantizeLinear, DequantizeLinear and DynamicQuantizeLinear, against their formulas."""

import numpy as np
from _quantized import along, dynamically_quantized, scales
from sweep import EXACT, case, dtype, element_types, opsets
from sweep_random import NARROW_INTEGERS


def _grid(rng, shape, opset):
    """The shape of scales, their attributes, and what gives each element its own."""
    form = rng.int(0, 0 if opset < 13 or not shape else 1 if opset < 21 else 2)
    if form == 0:
        return [], {}, lambda values: values
    axis = rng.axis(len(shape))
    if form == 1:
        return [shape[axis]], {"axis": axis}, lambda values: along(values, axis, len(shape))
    size = rng.int(2, 5)
    blocks = list(shape)
    blocks[axis] = -(-shape[axis] // size)
    places = np.arange(shape[axis]) // size
    return blocks, {"axis": axis, "block_size": size}, lambda values: values.take(places, axis)


def _forms(operator, constraint):
    for opset in opsets(operator):
        for element_type in element_types(operator, opset, constraint(opset)):
            if "int" in element_type:
                yield from [(operator, opset, element_type)] * 3
    for element_type in ("int8", "uint8", "int16", "uint16"):
        yield from [(f"com.microsoft.{operator}", 1, element_type)] * 2


def quantize(rng):
    for operator, opset, kind in _forms(
        "QuantizeLinear", lambda opset: "T2" if opset < 23 else "T3"
    ):
        shape = rng.shape(rng.int(0, 3), 1, 11)
        grid, attrs, spread = _grid(rng, shape, 13 if opset == 1 else opset)
        scale, zero = scales(rng, grid), rng.tensor(grid, kind)
        low, high = NARROW_INTEGERS.get(kind) or (np.iinfo(kind).min, np.iinfo(kind).max)
        x = rng.tensor(shape) * np.float32((high - low) / 100)
        steps = np.rint(x / spread(scale)) + spread(zero).astype(np.float64)
        expected = np.clip(steps, low, high).astype(np.int32).astype(dtype(kind))
        yield case(operator, opset, [x, scale, zero], attrs, expected=expected)


def ties_go_to_even_before_the_zero_point_is_added(_rng):
    x = np.array([0.5, 1.5, 2.5, -0.5, -1.5, 1e9, -1e9, np.inf, -np.inf] * 3, np.float32)
    expected = np.array([3, 5, 5, 3, 1, 255, 0, 255, 0] * 3)
    yield case("QuantizeLinear", 13, [x, np.float32(1), np.uint8(3)], expected=expected)


def dequantize(rng):
    for operator, opset, kind in _forms(
        "DequantizeLinear", lambda opset: "T" if opset < 19 else "T1"
    ):
        shape = rng.shape(rng.int(0, 3), 0 if rng.chance(0.1) else 1, 11)
        grid, attrs, spread = _grid(rng, shape if all(shape) else [], 13 if opset == 1 else opset)
        x, scale = rng.tensor(shape, kind), scales(rng, grid)
        zero = rng.tensor(grid, kind) if kind != "int32" and rng.chance(0.8) else None
        offset = 0 if zero is None else spread(zero).astype(np.float32)
        expected = (x.astype(np.float32) - offset) * spread(scale)
        yield case(operator, opset, [x, scale, zero], attrs, expected=expected, tolerance=EXACT)


def dynamic(rng):
    for shape in ([], [1], [15], [16], [3, 17], [70_001]):
        for low, high in [(-3, 2), (1, 2), (-2, -1), (0, 0)]:
            x = rng.tensor(shape, "float32", low, high)
            yield case(
                "DynamicQuantizeLinear", 11, [x], expected=dynamically_quantized(x), tolerance=EXACT
            )
