"""onnxruntime's QLinear operators, against the float operators on dequantized values."""

import numpy as np
from _quantized import BYTES, ONE_STEP, dequantized, output_scale, quantized, scales
from sweep import case


def _operand(rng, shape, element_type, needs_zero=False):
    """The three inputs that make it up, and its values."""
    zero = rng.tensor([], element_type) if needs_zero or rng.chance(0.8) else None
    parts = [rng.tensor(shape, element_type), scales(rng), zero]
    return parts, dequantized(*parts)


def _result(rng, reals, element_type, needs_zero=False):
    """The output's scale and zero point, and its bytes."""
    scale = output_scale(reals)
    zero = rng.tensor([], element_type) if needs_zero or rng.chance(0.8) else None
    return [scale, zero], quantized(
        reals, scale, np.zeros([], element_type) if zero is None else zero
    )


def _case(name, inputs, expected, attrs=None, **options):
    return case(f"com.microsoft.QLinear{name}", 1, inputs, attrs, expected=expected, **options)


def arithmetic(rng):
    pairs = [
        ([2, 3, 37], [2, 3, 37]),
        ([2, 5, 3, 3], [5, 1, 1]),
        ([4, 1], [1, 6]),
        ([40], []),
        ([0, 2], [2]),
    ]
    for name, function in [("Add", np.add), ("Mul", np.multiply)]:
        for a_shape, b_shape in pairs * 3:
            element_type = rng.pick(BYTES)
            (a, x), (b, y) = (_operand(rng, shape, element_type) for shape in (a_shape, b_shape))
            grid, expected = _result(rng, function(x, y), element_type)
            yield _case(name, a + b + grid, expected)


def activations(rng):
    for element_type in BYTES * 5:
        inputs, x = _operand(rng, rng.shape(rng.int(0, 3), 1, 9), element_type)
        grid, expected = _result(rng, 1 / (1 + np.exp(-x)), element_type)
        yield _case("Sigmoid", inputs + grid, expected, tolerance=ONE_STEP)
        alpha = rng.pick([None, rng.float()])
        grid, expected = _result(
            rng, np.where(x < 0, x * np.float32(alpha or 0.01), x), element_type
        )
        yield _case("LeakyRelu", inputs + grid, expected, {"alpha": alpha})


def softmax(rng):
    for element_type in BYTES * 6:
        inputs, x = _operand(rng, rng.shape(3, 2, 6), element_type)
        attrs = {"opset": rng.pick([11, 13]), "axis": rng.pick([None, -2, 0, 1, 2])}
        axis = (-1 if attrs["axis"] is None else attrs["axis"]) % 3
        axes = tuple(range(axis, 3)) if attrs["opset"] < 13 else axis
        grid = [np.float32(1 / 256), np.array(np.iinfo(element_type).min, element_type)]
        expected = quantized(np.exp(x) / np.exp(x).sum(axes, keepdims=True), *grid)
        yield _case("Softmax", inputs + grid, expected, attrs, tolerance=ONE_STEP)


def means(rng):
    for element_type in BYTES * 4:
        inputs, x = _operand(rng, [2, rng.int(1, 9), 4, 6], element_type, needs_zero=True)
        is_last = rng.int(0, 1)
        order = [0, 2, 3, 1] if is_last else [0, 1, 2, 3]
        laid_out = [inputs[0].transpose(order), *inputs[1:]]
        window = {"kernel_shape": [2, 3], "strides": [2, 3]}
        for name, attrs, reals in [
            ("GlobalAveragePool", {}, x.mean((2, 3), keepdims=True)),
            ("AveragePool", window, x.reshape(2, -1, 2, 2, 2, 3).mean((3, 5))),
        ]:
            grid, expected = _result(rng, reals.transpose(order), element_type, needs_zero=True)
            attrs = attrs | {"channels_last": is_last}
            yield _case(name, laid_out + grid, expected, attrs, tolerance=ONE_STEP)
        attrs = {"axes": [1, -1], "keepdims": rng.int(0, 1)}
        grid, expected = _result(
            rng, x.mean((1, -1), keepdims=bool(attrs["keepdims"])), element_type
        )
        yield _case("ReduceMean", inputs + grid, expected, attrs, tolerance=ONE_STEP)


def concat(rng):
    for element_type in BYTES * 6:
        axis = rng.axis(3)
        shapes = [np.roll([rng.int(1, 4), 3, 5], axis) for _ in range(rng.int(1, 3))]
        parts = [_operand(rng, shape, element_type, needs_zero=True) for shape in shapes]
        reals = np.concatenate([values for _, values in parts], axis)
        grid = parts[0][0][1:] if rng.chance() else _result(rng, reals, element_type, True)[0]
        inputs = [each for three, _ in parts for each in three]
        yield _case("Concat", grid + inputs, quantized(reals, *grid), {"axis": axis})


def where(rng):
    for element_type in BYTES * 3:
        condition = rng.tensor([3, 1, 7], "bool")
        (a, x), (b, y) = (_operand(rng, shape, element_type, True) for shape in ([2, 7], [3, 2, 1]))
        grid, expected = _result(rng, np.where(condition, x, y), element_type, needs_zero=True)
        yield _case("Where", [condition, *a, *b, *grid], expected)
