"""Integer matrix products and convolutions, against sums in int64."""

import itertools

import numpy as np
from _quantized import (
    BYTES,
    SATURATES,
    along,
    centred,
    conv_geometry,
    convolve,
    dynamically_quantized,
    output_scale,
    requantized,
    scales,
    weights,
)
from sweep import case, dtype, f32, in_one_session

EMPTY_SUM = "it leaves a sum of no terms uninitialised"
LATE_SCALE = "for a batch of B, it scales the bias as well"


def _fault(x, w):
    return SATURATES if "int8" in (x.dtype.name, w.dtype.name) else None


def _float_fault(a, b, b_scale, bias):
    is_late = b.ndim > 2 and b_scale.size > 1 and bias is not None
    return LATE_SCALE if is_late else _fault(a, b)


def _matrices(rng):
    rows, depth, columns = rng.int(1, 10), rng.pick([1, 2, 3, 7, 16, 33, 70]), rng.int(1, 27)
    a_batch, b_batch = rng.pick(
        [([], [])] * 3 + [([2, 3], []), ([2], [2]), ([2, 1], [3]), ([], [2])]
    )
    zero_shape = rng.pick([[], [1], [columns]])
    a = rng.tensor([*a_batch, rows, depth], rng.pick(BYTES))
    b, b_zero = weights(rng, [*b_batch, depth, columns], rng.pick(BYTES), zero_shape)
    return a, rng.tensor([], a.dtype.name), b, b_zero


def matmul_integer(rng):
    for _ in range(80):
        a, a_zero, b, b_zero = _matrices(rng)
        a_zero, b_zero = (zero if rng.chance(0.8) else None for zero in (a_zero, b_zero))
        expected = centred(a, a_zero) @ centred(b, b_zero)
        inputs = [a, b, a_zero, b_zero]
        yield case("MatMulInteger", 10, inputs, expected=expected, onnxruntime_fault=_fault(a, b))


def matmul_of_vectors_and_empty_tensors(rng):
    shapes = [([5], [5]), ([5], [2, 5, 3]), ([2, 3, 5], [5]), ([3, 0], [0, 9]), ([0, 4], [4, 2])]
    for a_shape, b_shape in [*shapes, ([3, 4], [4, 0]), ([0], [0])]:
        a, b, a_zero, b_zero = (rng.tensor(shape, "uint8") for shape in (a_shape, b_shape, [], []))
        expected = np.asarray(centred(a, a_zero) @ centred(b, b_zero))
        for constants in ([], [1, 3]):
            yield case(
                "MatMulInteger",
                10,
                [a, b, a_zero, b_zero],
                expected=expected,
                constants=constants,
                onnxruntime_fault=EMPTY_SUM if a_shape[-1] == 0 else None,
            )


def matmul_with_parameters_for_rows_and_batches(rng):
    forms = [([4], [5]), ([2, 3, 4, 1], [2, 3, 1, 5]), ([3, 1, 1], [3, 1, 1]), ([4, 1], [1, 5])]
    for a_form, b_form in forms:
        for b_batch in ([], [2, 3]):
            a, a_zero = (rng.tensor(shape, "uint8") for shape in ([2, 3, 4, 6], a_form))
            b, b_zero = (rng.tensor(shape, "uint8") for shape in ([*b_batch, 6, 5], b_form))
            a_scale, b_scale = scales(rng, a_form), scales(rng, b_form)
            by_row = a_form if len(a_form) > 1 else [-1, 1]
            sums = centred(a, a_zero.reshape(by_row)) @ centred(b, b_zero)
            yield case("MatMulInteger", 10, [a, b, a_zero, b_zero], expected=sums)
            y_scale, y_zero = np.float32(0.3), np.uint8(120)
            expected = requantized(sums, a_scale.reshape(by_row) * b_scale / y_scale, y_zero)
            inputs = [a, a_scale, a_zero, b, b_scale, b_zero, y_scale, y_zero]
            yield case("QLinearMatMul", 10, inputs, expected=expected)


def matmul_with_changing_rows(rng):
    b, b_zero = weights(rng, [40, 300], "uint8", [300])
    inputs = [rng.tensor([rows, 40], "uint8") for rows in (1, 37, 2, 0, 6)]
    yield in_one_session(
        *[
            case(
                "MatMulInteger",
                10,
                [a, b, None, b_zero],
                expected=a @ centred(b, b_zero),
                constants=[1, 3],
            )
            for a in inputs
        ]
    )


def qlinear_matmul(rng):
    for _ in range(40):
        a, a_zero, b, b_zero = _matrices(rng)
        a_scale, b_scale = scales(rng), scales(rng, b_zero.shape)
        sums = centred(a, a_zero) @ centred(b, b_zero)
        y_scale, y_zero = output_scale(sums * a_scale * b_scale), rng.tensor([], rng.pick(BYTES))
        yield case(
            "QLinearMatMul",
            rng.pick([10, 21]),
            [a, a_scale, a_zero, b, b_scale, b_zero, y_scale, y_zero],
            expected=requantized(sums, a_scale * b_scale / y_scale, y_zero),
            onnxruntime_fault=_fault(a, b),
        )


def qlinear_matmul_of_8_bit_floats(rng):
    for kind in ("float8e4m3fn", "float8e4m3fnuz", "float8e5m2", "float8e5m2fnuz"):
        a, b = (rng.tensor(shape, "int8", -4, 4) for shape in ([3, 5], [5, 2]))
        a_scale, b_scale, y_scale = f32([1, 2, 4]), f32([0.5, 0.25]), f32(2)
        reals = (a * a_scale[:, None]) @ (b * b_scale) / y_scale
        zeros = [np.zeros(shape, dtype(kind)) for shape in ([3], [2], [])]
        a, b = (each.astype(np.float32).astype(dtype(kind)) for each in (a, b))
        inputs = [a, a_scale, zeros[0], b, b_scale, zeros[1], y_scale, zeros[2]]
        yield case("QLinearMatMul", 21, inputs, expected=reals.astype(dtype(kind)))


def qlinear_matmul_with_half_scales(_rng):
    """The real product, 2^17, is too large for a float16."""
    for kind in ("uint8", "float8e4m3fn"):
        a, zero = (np.full(shape, x).astype(dtype(kind)) for shape, x in [([2, 2], 16), ([], 0)])
        scale, y_scale = np.float16(16), np.float16(8192)
        inputs = [a, scale, zero, a, scale, zero, y_scale, zero]
        yield case("QLinearMatMul", 21, inputs, expected=a)


def real_scales_broadcast_to_the_product(rng):
    """onnxruntime's optimizer takes them from a Mul, in either order."""
    shapes = [[], [4], [1, 4], [4, 1], [4, 4], [2, 1, 1]]
    for a_shape, b_shape in itertools.product(shapes, repeat=2):
        a, b = rng.tensor([2, 4, 5], "uint8"), rng.tensor([5, 4], "uint8")
        a_scale, b_scale = scales(rng, a_shape), scales(rng, b_shape)
        reals = centred(a, None) @ b * np.float64(a_scale) * b_scale
        inputs = [a, b, a_scale, b_scale]
        yield case("com.microsoft.MatMulIntegerToFloat", 1, inputs, expected=reals)


def matmul_integer_to_float(rng):
    for _ in range(25):
        a, a_zero, b, b_zero = _matrices(rng)
        a_scale, b_scale = scales(rng), scales(rng, b_zero.shape)
        a_zero, b_zero = (zero if rng.chance(0.8) else None for zero in (a_zero, b_zero))
        bias = rng.tensor(b.shape[-1:]) if rng.chance() else None
        reals = centred(a, a_zero) @ centred(b, b_zero) * np.float64(a_scale) * b_scale
        yield case(
            "com.microsoft.MatMulIntegerToFloat",
            1,
            [a, b, a_scale, b_scale, a_zero, b_zero, bias],
            expected=reals + (0 if bias is None else bias),
            onnxruntime_fault=_float_fault(a, b, b_scale, bias),
        )


def dynamic_quantize_matmul(rng):
    for _ in range(25):
        like, _, b, b_zero = _matrices(rng)
        x = rng.tensor(like.shape)
        a, a_scale, a_zero = dynamically_quantized(x)
        b_scale = scales(rng, b_zero.shape)
        b_zero = b_zero if rng.chance(0.8) else None
        bias = rng.tensor(b.shape[-1:]) if rng.chance() else None
        reals = centred(a, a_zero) @ centred(b, b_zero) * np.float64(a_scale) * b_scale
        yield case(
            "com.microsoft.DynamicQuantizeMatMul",
            1,
            [x, b, b_scale, b_zero, bias],
            expected=reals + (0 if bias is None else bias),
            onnxruntime_fault=_float_fault(a, b, b_scale, bias),
        )


def qgemm(rng):
    for _ in range(40):
        rows, depth, columns = rng.int(1, 9), rng.int(1, 30), rng.int(1, 19)
        a, a_zero = rng.tensor([rows, depth], "uint8"), rng.tensor([], "uint8")
        b, b_zero = weights(rng, [depth, columns], rng.pick(BYTES), rng.pick([[], [columns]]))
        a_scale, b_scale = scales(rng), scales(rng, b_zero.shape)
        attrs = {"transA": rng.int(0, 1), "transB": rng.int(0, 1), "alpha": rng.pick([1.0, 0.75])}
        c_shape = rng.pick([None, [], [columns], [1, columns], [rows, 1], [rows, columns]])
        c = None if c_shape is None else rng.tensor(c_shape, "int32", -9000, 9000)
        sums = centred(a, a_zero) @ centred(b, b_zero) + (0 if c is None else c)
        factor = np.float32(attrs["alpha"]) * a_scale * b_scale
        inputs = [a.T if attrs["transA"] else a, a_scale, a_zero]
        inputs += [b.T if attrs["transB"] else b, b_scale, b_zero, c]
        expected = sums * np.float64(factor)
        if rng.chance():
            y_scale, y_zero = output_scale(expected), rng.tensor([], "uint8")
            inputs += [y_scale, y_zero]
            expected = requantized(sums, factor / y_scale, y_zero)
        yield case(
            "com.microsoft.QGemm",
            1,
            inputs,
            attrs,
            expected=expected,
            onnxruntime_fault=_fault(a, b),
        )


def _convolution(rng):
    x_shape, w_shape, attrs = conv_geometry(rng)
    x = rng.tensor(x_shape, rng.pick(BYTES))
    x_zero = rng.tensor([], x.dtype.name)
    w, w_zero = weights(rng, w_shape, rng.pick(BYTES), rng.pick([[], [], w_shape[:1]]))
    sums = convolve(centred(x, x_zero), centred(w, along(w_zero, 0, w.ndim)), attrs)
    return x, x_zero, w, w_zero, attrs, sums


def conv_integer(rng):
    for _ in range(90):
        x, x_zero, w, w_zero, attrs, sums = _convolution(rng)
        yield case(
            "ConvInteger",
            10,
            [x, w, x_zero, w_zero],
            attrs,
            expected=sums,
            onnxruntime_fault=_fault(x, w),
        )


def conv_with_long_sums_along_the_width(rng):
    """These are large enough for Toom and Cook's method."""
    for _ in range(24):
        rank = rng.pick([1, 1, 2, 3])
        kernel = [*rng.shape(rank - 1, 1, 2), rng.int(3, 11)]
        channels, columns = 2 * rng.int(32, 37), rng.int(16, 25)
        attrs = {
            "dilations": rng.shape(rank, 1, 4),
            "strides": [*rng.shape(rank - 1, 1, 2), 1],
            "pads": rng.shape(2 * rank, 0, 2),
        }
        sizes = [(k - 1) * gap + 2 for k, gap in zip(kernel, attrs["dilations"], strict=True)]
        sizes[-1] += rng.int(30, 60)
        x = rng.tensor([rng.int(1, 2), channels, *sizes], rng.pick(BYTES))
        x_zero = rng.tensor([], x.dtype.name)
        w, w_zero = weights(rng, [columns, channels, *kernel], rng.pick(BYTES), [columns])
        sums = convolve(centred(x, x_zero), centred(w, along(w_zero, 0, w.ndim)), attrs)
        inputs = [x, w, x_zero, w_zero]
        yield case("ConvInteger", 10, inputs, attrs, expected=sums, onnxruntime_fault=_fault(x, w))


def conv_that_reads_little_of_its_padding(rng):
    for _ in range(30):
        x_shape, w_shape, attrs = conv_geometry(rng)
        rank = len(x_shape) - 2
        gaps = [rng.pick([1, 30 // rank]) for _ in range(rank)]
        strides = [rng.pick([1, 60 // rank, 60 // rank]) for _ in range(rank)]
        pads = [
            (k - 1) * gap + step // 2 * 2
            for k, gap, step in zip(w_shape[2:], gaps, strides, strict=True)
        ]
        attrs |= {"dilations": gaps, "strides": strides, "pads": pads * 2}
        x, x_zero, w = (rng.tensor(shape, "uint8") for shape in (x_shape, [], w_shape))
        sums = convolve(centred(x, x_zero), centred(w, None), attrs)
        yield case("ConvInteger", 10, [x, w, x_zero], attrs, expected=sums)


def conv_of_empty_tensors(rng):
    for x_shape, w_shape in [
        ([0, 2, 4], [3, 2, 2]),
        ([1, 0, 4], [3, 0, 2]),
        ([1, 2, 0], [3, 2, 2]),
    ]:
        x, w, zero = (rng.tensor(shape, "uint8") for shape in (x_shape, w_shape, []))
        expected = np.zeros([x_shape[0], 3, x_shape[2] + 1])
        yield case(
            "ConvInteger",
            10,
            [x, w, zero],
            {"pads": [1, 1]},
            expected=expected,
            onnxruntime_fault=EMPTY_SUM if x_shape[1] == 0 else None,
        )


def qlinear_conv(rng):
    for _ in range(70):
        x, x_zero, w, w_zero, attrs, sums = _convolution(rng)
        bias = rng.tensor([len(w)], "int32", -9000, 9000) if rng.chance(0.7) else None
        sums = sums + (0 if bias is None else along(bias, 1, x.ndim))
        x_scale, w_scale = scales(rng), scales(rng, rng.pick([[], [len(w)]]))
        factor = along(x_scale * w_scale, 1, x.ndim)
        y_scale = output_scale(sums * factor)
        y_zero = rng.tensor([], x.dtype.name if rng.chance(0.8) else rng.pick(BYTES))
        expected = requantized(sums, factor / y_scale, y_zero)
        operator, opset = "QLinearConv", 10
        if rng.chance(0.15):
            operator, opset, attrs = "com.microsoft.QLinearConv", 1, attrs | {"channels_last": 1}
            x, expected = np.moveaxis(x, 1, -1), np.moveaxis(expected, 1, -1)
        inputs = [x, x_scale, x_zero, w, w_scale, w_zero, y_scale, y_zero, bias]
        yield case(
            operator, opset, inputs, attrs, expected=expected, onnxruntime_fault=_fault(x, w)
        )
