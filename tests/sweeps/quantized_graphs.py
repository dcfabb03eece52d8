"""The patterns that quantization tools write, with any geometry and any scales."""

import numpy as np
from _quantized import (
    BYTES,
    ONE_STEP,
    SATURATES,
    along,
    centred,
    conv_geometry,
    convolve,
    dynamically_quantized,
    output_scale,
    quantized,
    scales,
    weights,
)
from sweep import graph_case, node


def _product(rng):
    """An operator, its attributes, its operands' shapes, the axes of its columns, and its sums."""
    if rng.chance(0.7):
        x_shape, w_shape, attrs = conv_geometry(rng)
        return "Conv", attrs, x_shape, w_shape, (0, 1), lambda x, w: convolve(x, w, attrs)
    w_shape = rng.shape(2, 1, 40)
    return "MatMul", {}, [*rng.shape(rng.int(1, 2)), w_shape[0]], w_shape, (-1, -1), np.matmul


def static(rng):
    for _ in range(50):
        operator, attrs, x_shape, w_shape, (w_axis, y_axis), multiply = _product(rng)
        kind, columns = rng.pick(BYTES), w_shape[w_axis]
        x, x_scale, x_zero = rng.tensor(x_shape, kind), scales(rng), rng.tensor([], kind)
        w, w_zero = weights(rng, w_shape, rng.pick(BYTES), rng.pick([[], [columns]]))
        w_scale, bias = scales(rng, w_zero.shape), rng.tensor([columns])
        sums = multiply(centred(x, x_zero), centred(w, along(w_zero, w_axis, w.ndim)))
        factor, shift = (along(each, y_axis, x.ndim) for each in (x_scale * w_scale, bias))
        reals = np.maximum(sums * factor + shift, 0)
        y_scale, y_zero = output_scale(reals), rng.tensor([], kind)
        if operator == "Conv":
            product = [node("Conv", "a, b, bias", "real", attrs)]
        else:
            product = [node("MatMul", "a, b", "sum"), node("Add", "sum, bias", "real")]
        nodes = [
            node("DequantizeLinear", "x, x_scale, x_zero", "a"),
            node("DequantizeLinear", "w, w_scale, w_zero", "b", {"axis": w_axis}),
            *product,
            node("Relu", "real", "positive"),
            node("QuantizeLinear", "positive, y_scale, y_zero", "y"),
        ]
        inputs = {"x": x, "x_scale": x_scale, "x_zero": x_zero, "bias": bias}
        inputs |= {
            "w": w,
            "w_scale": w_scale,
            "w_zero": w_zero,
            "y_scale": y_scale,
            "y_zero": y_zero,
        }
        expected = quantized(reals, y_scale, y_zero)
        yield graph_case(nodes, 13, inputs, ["y"], expected=expected, tolerance=ONE_STEP)


def dynamic(rng):
    for _ in range(30):
        operator, attrs, x_shape, w_shape, (w_axis, y_axis), multiply = _product(rng)
        x, columns = rng.tensor(x_shape), w_shape[w_axis]
        w, w_zero = weights(rng, w_shape, rng.pick(BYTES))
        w_scale = along(scales(rng, [columns]), y_axis, x.ndim) if rng.chance() else scales(rng)
        bias = along(rng.tensor([columns]), y_axis, x.ndim)
        a, a_scale, a_zero = dynamically_quantized(x)
        nodes = [
            node("DynamicQuantizeLinear", "x", "a, a_scale, a_zero"),
            node("Mul", "a_scale, w_scale", "scale"),
            node(f"{operator}Integer", "a, w, a_zero, w_zero", "sums", attrs),
            node("Cast", "sums", "reals", {"to": 1}),
            node("Mul", "reals, scale", "scaled"),
            node("Add", "scaled, bias", "y"),
        ]
        yield graph_case(
            nodes,
            13,
            {"x": x, "w": w, "w_zero": w_zero, "w_scale": w_scale, "bias": bias},
            ["y"],
            expected=multiply(centred(a, a_zero), centred(w, w_zero)) * (a_scale * w_scale) + bias,
            onnxruntime_fault=SATURATES if w.dtype == np.int8 else None,
        )
