"""The experimental operators that the standard withdrew, against their formulas in float64."""

import numpy as np
from _operands import any_shape, wide
from sweep import EXACT, case, graph_case, node

OPSETS = [7, 9]
TYPES = ["float32", "float32", "float16"]
SCALED = {
    "ScaledTanh": lambda x, alpha, beta: alpha * np.tanh(beta * x),
    "ParametricSoftplus": lambda x, alpha, beta: alpha * np.logaddexp(beta * x, 0),
}


def scale_and_affine(rng):
    for element_type in TYPES * 2:
        x, opset = rng.tensor(any_shape(rng), element_type), rng.pick(OPSETS)
        alpha, beta = rng.float(-2, 2), rng.float(-2, 2)
        yield case("Scale", opset, [x], {"scale": alpha}, expected=alpha * wide(x))
        attrs = {"alpha": alpha, "beta": beta}
        yield case("Affine", opset, [x], attrs, expected=alpha * wide(x) + beta)
    for operator in ("Scale", "Affine"):
        yield case(operator, 9, [x], expected=x, tolerance=EXACT)


def scaled_functions(rng):
    for operator, function in SCALED.items():
        for element_type in TYPES * 2:
            x = rng.tensor(any_shape(rng), element_type, -90, 90) / rng.pick([1, 30])
            attrs = {"alpha": rng.float(-2, 2), "beta": rng.float(-2, 2)}
            yield case(operator, rng.pick(OPSETS), [x], attrs, expected=function(wide(x), **attrs))


def scaled_functions_in_fused_gemm(rng):
    for activation, function in [*SCALED.items()] * 2:
        a, b, c = rng.tensor([3, 5]), rng.tensor([5, 4]), rng.tensor([4])
        alpha, beta = rng.float(-2, 2), rng.float(-2, 2)
        attrs = {"activation": activation, "activation_alpha": alpha, "activation_beta": beta}
        expected = function(wide(a) @ b + c, alpha, beta)
        yield case("com.microsoft.FusedGemm", 1, [a, b, c], attrs, expected=expected)


def image_scaler(rng):
    for element_type in TYPES * 3:
        x = rng.tensor([rng.int(1, 2), rng.int(1, 4), *rng.shape(2)], element_type, 0, 255)
        scale, bias = rng.float(0, 0.01), rng.tensor([x.shape[1]])
        y = scale * wide(x) + bias[:, None, None]
        attrs = {"scale": scale, "bias": bias.tolist()}
        yield case("ImageScaler", rng.pick(OPSETS), [x], attrs, expected=y)
    yield case("ImageScaler", 9, [x], {"scale": scale}, expected=scale * wide(x))


def image_scaler_before_a_convolution(rng):
    """As Tiny YOLO starts. The padding is not scaled."""
    x, weights, bias = rng.tensor([1, 3, 6, 5]), rng.tensor([4, 3, 1, 1]), rng.tensor([3])
    nodes = [
        node("ImageScaler", "x", "scaled", {"scale": 0.5, "bias": bias.tolist()}),
        node("Conv", "scaled, w", "y", {"pads": [1, 1, 1, 1]}),
    ]
    padded = np.pad(wide(x) / 2 + bias[:, None, None], [(0, 0), (0, 0), (1, 1), (1, 1)])
    y = np.einsum("nchw,mc->nmhw", padded, weights[..., 0, 0])
    yield graph_case(nodes, 8, {"x": x, "w": weights}, ["y"], expected=y, constants=["w"])


def crop(rng):
    for element_type in TYPES * 4:
        left, top, right, bottom = border = rng.ints(4, 0, 2)
        height, width = rng.shape(2, 1, 4)
        shape = [*rng.shape(2, 1, 3), top + height + bottom, left + width + right]
        x = rng.tensor(shape, element_type)
        scale = [rng.int(1, height + bottom), rng.int(1, width + right)] if rng.chance() else None
        height, width = scale or (height, width)
        y = x[..., top : top + height, left : left + width]
        attrs = {"border": border, "scale": scale}
        yield case("Crop", rng.pick(OPSETS), [x], attrs, expected=y, tolerance=EXACT)


def dynamic_slice(rng):
    for element_type in ["float32", "int64", "bool", "string"] * 3:
        x = rng.tensor(rng.shape(rng.int(1, 4), 2, 6), element_type)
        count, has_axes = rng.int(1, x.ndim), rng.chance()
        axes = rng.np.permutation(x.ndim)[:count] if has_axes else range(count)
        starts, ends = rng.ints(count, -2, 1), [rng.pick([-1, 2, 1000]) for _ in axes]
        cuts = dict(zip(axes, map(slice, starts, ends), strict=True))
        y = x[tuple(cuts.get(axis, slice(None)) for axis in range(x.ndim))]
        index_type = rng.pick([np.int32, np.int64])
        lists = [np.array(each, index_type) for each in (starts, ends, axes)[: 2 + has_axes]]
        yield case("DynamicSlice", 9, [x, *lists], expected=y, tolerance=EXACT)


def mean_variance_normalization_before_opset_9(rng):
    for across in (None, 0, 1):
        for normalizes in (None, 0, 1):
            x = rng.tensor([rng.int(1, 2), *rng.shape(3, 2, 5)], "float32", 1, 9)
            axes = (0, 1, 2, 3) if across else (0, 2, 3)
            y = wide(x) - wide(x).mean(axes, keepdims=True)
            y /= 1 if normalizes == 0 else y.std(axes, keepdims=True)
            attrs = {"across_channels": across, "normalize_variance": normalizes}
            yield case("MeanVarianceNormalization", rng.int(7, 8), [x], attrs, expected=y)
