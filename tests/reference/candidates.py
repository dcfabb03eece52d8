"""Small cases with onnx.reference's answers. make.js stores those that onnxruntime confirms."""

from sweep import case, f32, i64

AUTO_PADS = ["NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"]
COORDINATE_MODES = [
    "half_pixel",
    "half_pixel_symmetric",
    "pytorch_half_pixel",
    "align_corners",
    "asymmetric",
]
NEAREST_MODES = ["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"]
LONGEST_SIDE = {1: 8, 2: 4, 3: 3}


def _windows(rng):
    """The spatial shape of an input, and a window on it, for each rank and way to pad."""
    for rank in (1, 2, 3):
        for auto_pad in AUTO_PADS:
            attrs = {
                "auto_pad": auto_pad,
                "kernel_shape": rng.ints(rank, 2, 3 if rank < 3 else 2),
                "strides": [*rng.ints(rank - 1, 1, 2), 2],
            }
            if auto_pad == "NOTSET":
                attrs["pads"] = rng.ints(2 * rank, 0, 1)
            yield rng.shape(rank, 3, LONGEST_SIDE[rank]), attrs


def conv(rng):
    for shape, attrs in _windows(rng):
        group = rng.int(1, 2)
        x = rng.tensor([1, 2, *shape])
        w = rng.tensor([2, 2 // group, *attrs["kernel_shape"]])
        yield case("Conv", rng.pick([11, 22]), [x, w, rng.tensor([2])], attrs | {"group": group})
    x, w = rng.tensor([1, 1, 6, 6]), rng.tensor([2, 1, 3, 2])
    yield case("Conv", 11, [x, w], {"dilations": [2, 3]})


def conv_transpose(rng):
    for shape, attrs in _windows(rng):
        x = rng.tensor([1, 2, *(side - 1 for side in shape)])
        w = rng.tensor([2, 1, *attrs["kernel_shape"]])
        yield case("ConvTranspose", rng.pick([11, 22]), [x, w, rng.tensor([1])], attrs)
    x, w = rng.tensor([1, 1, 3, 3]), rng.tensor([1, 2, 2, 2])
    yield case("ConvTranspose", 11, [x, w], {"dilations": [2, 1]})
    yield case("ConvTranspose", 11, [x, w], {"strides": [2, 2], "output_padding": [1, 0]})


def pools(rng):
    for shape, attrs in _windows(rng):
        x = rng.tensor([1, 1, *shape])
        if "pads" in attrs:
            attrs["ceil_mode"] = 1
        yield case("MaxPool", 22, [x], attrs)
        yield case("AveragePool", 22, [x], attrs | {"count_include_pad": rng.int(0, 1)})
    x = rng.tensor([1, 2, 4, 5])
    dilated = {"kernel_shape": [2, 2], "dilations": [2, 3]}
    yield case("MaxPool", 12, [x], dilated, outputs=2)
    yield case("AveragePool", 19, [x], dilated)
    yield case("LpPool", 18, [x], {"kernel_shape": [2, 3], "p": 3})
    yield case("GlobalAveragePool", 22, [x])
    yield case("GlobalMaxPool", 22, [x])


def resize(rng):
    def image():
        return rng.tensor([1, 1, 3, 4])

    for mode in ("nearest", "linear", "cubic"):
        for coordinates in COORDINATE_MODES:
            attrs = {"mode": mode, "coordinate_transformation_mode": coordinates}
            yield case("Resize", 19, [image(), None, None, i64([1, 1, 5, 3])], attrs)
    for nearest_mode in NEAREST_MODES:
        inputs = [image(), None, f32([1, 1, 1.5, 0.5])]
        yield case("Resize", 13, inputs, {"nearest_mode": nearest_mode})
    doubled = f32([1, 1, 2, 2])
    yield case("Resize", 11, [image(), f32([]), doubled], {"mode": "linear"})
    yield case("Resize", 13, [rng.tensor([1, 1, 3, 4], "uint8"), None, doubled])
    attrs = {"mode": "cubic", "cubic_coeff_a": -0.5, "exclude_outside": 1}
    yield case("Resize", 13, [image(), None, doubled], attrs)
    attrs = {
        "mode": "linear",
        "coordinate_transformation_mode": "tf_crop_and_resize",
        "extrapolation_value": 9,
    }
    roi = f32([0, 0, 0.2, 0.4, 1, 1, 0.9, 1.3])
    yield case("Resize", 13, [image(), roi, None, i64([1, 1, 4, 3])], attrs)
    for mode, policy in [("linear", "not_larger"), ("cubic", "not_smaller")]:
        inputs = [rng.tensor([1, 1, 6, 8]), None, None, i64([3, 6])]
        attrs = {"mode": mode, "antialias": 1, "axes": [2, 3], "keep_aspect_ratio_policy": policy}
        yield case("Resize", 18, inputs, attrs)


def upsample(rng):
    for scales in ([1, 1, 2, 2], [1, 1, 1, 3]):
        yield case("Upsample", 9, [rng.tensor([1, 2, 2, 3]), f32(scales)], {"mode": "nearest"})


def depth_to_space(rng):
    for block in (2, 3):
        for opset, mode in [(11, "CRD"), (13, "DCR")]:
            x = rng.tensor([1, 2 * block * block, 1, 2])
            yield case("DepthToSpace", opset, [x], {"blocksize": block, "mode": mode})
        x = rng.tensor([1, 2, block, 2 * block])
        yield case("SpaceToDepth", 13, [x], {"blocksize": block})


def common_operators(rng):
    x = rng.tensor([2, 3, 5])
    for operator in ("Erf", "Gelu", "HardSwish", "Relu", "Sigmoid", "Softmax", "Tanh"):
        yield case(operator, 21, [x])
    for operator in ("Add", "Div", "Mul"):
        yield case(operator, 21, [x, rng.tensor([3, 1])])
    yield case("MatMul", 21, [x, rng.tensor([5, 4])])
    operands = [rng.tensor([3, 5]), rng.tensor([4, 5]), rng.tensor([4])]
    yield case("Gemm", 21, operands, {"transB": 1, "alpha": 0.5, "beta": 2})
    yield case("LayerNormalization", 21, [x, rng.tensor([5]), rng.tensor([5])])
    statistics = [rng.tensor([3], low=0.5, high=2) for _ in range(4)]
    yield case("BatchNormalization", 15, [x, *statistics])
    yield case("InstanceNormalization", 21, [x, *statistics[:2]])
    yield case("ReduceMean", 18, [x, i64([0, -1])])
    yield case("Transpose", 21, [x], {"perm": [2, 0, 1]})
    yield case("Gather", 21, [x, i64([[-1, 0]])], {"axis": 1})
    yield case("Pad", 21, [x, i64([0, 0, 2, 0, 1, 0])], {"mode": "reflect"})
    weights = [rng.tensor([1, 8, 5]), rng.tensor([1, 8, 2]), rng.tensor([1, 16])]
    yield case("LSTM", 14, [x, *weights], {"hidden_size": 2}, outputs=2)
