"""onnxruntime's variants of the standard's operators, and its small ones that move data."""

import numpy as np
from _operands import any_shape, wide
from _quantized import BYTES
from numpy.lib.stride_tricks import sliding_window_view
from onnx.reference import ReferenceEvaluator
from sweep import EXACT, case, graph_case, i64, node

TYPES = ["float32", "int64", "uint8", "bool", "string"]


def _exact(name, inputs, expected, attrs=None):
    return case(f"com.microsoft.{name}", 1, inputs, attrs, expected=expected, tolerance=EXACT)


def copies(rng):
    for element_type in TYPES[:4]:
        x = rng.tensor(any_shape(rng), element_type)
        for operator in ("MemcpyFromHost", "MemcpyToHost"):
            yield case(operator, 21, [x], expected=x, tolerance=EXACT)
    x = rng.tensor([2, 3])
    yield _exact("SampleOp", [x], x)


def expand_dims(rng):
    for element_type in TYPES * 2:
        x = rng.tensor(any_shape(rng), element_type)
        axis = rng.axis(x.ndim + 1)
        yield _exact("ExpandDims", [x, np.array(axis, np.int32)], np.expand_dims(x, axis))


def gather_nd(rng):
    for element_type in TYPES * 2:
        x, outer = rng.tensor(rng.shape(3), element_type), rng.shape(rng.int(1, 2))
        index_type = rng.pick(["int32", "int64"])
        picks = [rng.tensor(outer, index_type, 0, size - 1) for size in x.shape[: rng.int(1, 3)]]
        yield _exact("GatherND", [x, np.stack(picks, -1)], x[tuple(picks)])


def ranges(rng):
    for element_type in ["float32", "float64", "int16", "int32", "int64"]:
        for bounds in [(rng.int(-4, 2), rng.int(3, 9)), (9, rng.int(-5, 5), -2), (3, 1)]:
            shape = rng.pick([[], [1]])
            inputs = [np.full(shape, each, element_type) for each in bounds]
            yield _exact("Range", inputs, np.arange(*bounds).astype(element_type))


def pad(rng):
    for mode in [None, "constant", "reflect", "edge"] * 3:
        x = rng.tensor(rng.shape(rng.int(1, 3), 3, 5))
        pads = i64(rng.ints(2 * x.ndim, 0, 2))
        value = rng.tensor([1]) if mode == "constant" else None
        filler = {} if value is None else {"constant_values": value[0]}
        y = np.pad(x, pads.reshape(2, -1).T, mode or "constant", **filler)
        yield _exact("Pad", [x, rng.pick([pads, pads[None]]), value], y, {"mode": mode})


def trilu(rng):
    for element_type in ["float32", "float64", "int64"]:
        for upper in (None, 0, 1):
            x, k = rng.tensor(rng.shape(rng.int(2, 4)), element_type), rng.pick([None, -1, 2])
            y = (np.tril if upper == 0 else np.triu)(x, k or 0)
            yield _exact("Trilu", [x, None if k is None else i64(k)], y, {"upper": upper})


def unique(rng):
    for length in (1, 5, 12, 40):
        x = rng.tensor([length], "int32", -3, 3).astype(np.float32)
        found = list(dict.fromkeys(x))
        places = i64([found.index(each) for each in x])
        yield _exact("Unique", [x], (np.array(found), places, np.bincount(places)))


def unfold(rng):
    for element_type in ["float32", "float16", "float64", "int64", "uint8"] * 3:
        x = rng.tensor(rng.shape(rng.int(1, 3), 1, 7), element_type)
        dim, step = rng.pick([None, rng.axis(x.ndim)]), rng.pick([None, 2, 3, 9])
        axis = (-1 if dim is None else dim) % x.ndim
        size = rng.int(1, x.shape[axis])
        y = sliding_window_view(x, size, axis)[(slice(None),) * axis + (slice(None, None, step),)]
        yield _exact("UnfoldTensor", [x], y, {"dim": dim, "size": size, "step": step})


def grid_sample(rng):
    for mode in (None, "bilinear", "nearest", "bicubic"):
        for padding in ("zeros", "border", "reflection"):
            # onnx.reference misplaces cubic samples outside the image. sampling.py has those.
            reach = 1 if mode == "bicubic" else 1.5
            x, grid = rng.tensor([2, 2, 4, 5]), rng.tensor([2, 3, 2, 2], "float32", -reach, reach)
            attrs = {"mode": mode, "padding_mode": padding, "align_corners": rng.int(0, 1)}
            renamed = attrs | {"mode": mode and mode.removeprefix("bi")}
            standard = ReferenceEvaluator(node("GridSample", "x, grid", "y", renamed))
            (y,) = standard.run(None, {"x": x, "grid": grid})
            yield case("com.microsoft.GridSample", 1, [x, grid], attrs, expected=y)


def transpose_matmul(rng):
    for turns_a, turns_b in np.ndindex(2, 2):
        a, b = rng.tensor([2, 3, 5]), rng.tensor([2, 5, 4])
        inputs = [a.mT if turns_a else a, b.mT if turns_b else b]
        attrs = {"transA": turns_a, "transB": turns_b, "alpha": 0.5}
        yield case("com.microsoft.TransposeMatMul", 1, inputs, attrs, expected=wide(a) @ b / 2)


def matmul_of_16_bits(rng):
    for batch in ([], [], [2], [2, 3]):
        rows, depth, columns = rng.shape(3, 1, 9)
        a, b = rng.tensor([*batch, rows, depth], "int16"), rng.tensor([depth, columns], "int16")
        yield _exact("MatMulInteger16", [a, b], (a.astype(np.int64) @ b).astype(np.int32))


def _max_pool(rng, x):
    """The attributes of a pool of an image with its channels last, and its result."""
    rank = x.ndim - 2
    kernel, strides = rng.shape(rank, 1, 3), rng.shape(rank, 1, 2)
    pads = [rng.int(0, size - 1) for size in kernel * 2]
    margins = [(0, 0), *np.reshape(pads, [2, rank]).T, (0, 0)]
    padded = np.pad(x, margins, constant_values=np.iinfo(x.dtype).min)
    windows = sliding_window_view(padded, kernel, tuple(range(1, rank + 1)))
    y = windows.max(tuple(range(-rank, 0)))[:, *(slice(None, None, step) for step in strides)]
    return {"kernel_shape": kernel, "strides": strides, "pads": pads}, y


def max_pool_with_channels_last(rng):
    for element_type in BYTES * 5:
        shape = [rng.int(1, 2), *rng.shape(rng.int(1, 3), 3, 6), rng.pick([1, 3, 17])]
        x = rng.tensor(shape, element_type)
        attrs, y = _max_pool(rng, x)
        yield _exact("NhwcMaxPool", [x], y, attrs)


def max_pool_between_transposes(rng):
    for element_type in BYTES:
        x = rng.tensor([1, 3, 6, 5], element_type)
        attrs, y = _max_pool(rng, x.transpose(0, 2, 3, 1))
        nodes = [
            node("Transpose", "x", "last", {"perm": [0, 2, 3, 1]}),
            node("com.microsoft.NhwcMaxPool", "last", "pooled", attrs),
            node("Transpose", "pooled", "y", {"perm": [0, 3, 1, 2]}),
        ]
        expected = y.transpose(0, 3, 1, 2)
        yield graph_case(nodes, 21, {"x": x}, ["y"], expected=expected, constants=[])


def conv_transpose_with_dynamic_pads(rng):
    for auto_pad in [None] * 10 + ["SAME_UPPER", "VALID"] * 2:
        rank = rng.int(1, 2)
        x = rng.tensor([rng.int(1, 2), 3, *rng.shape(rank, 3, 5)])
        weights = rng.tensor([3, 2, *rng.shape(rank, 3, 4)])
        bias = rng.tensor([2]) if rng.chance(0.7) else None
        pads = rng.ints(2 * rank, 0, 2)
        attrs = {"strides": rng.shape(rank, 1, 3), "auto_pad": auto_pad}
        fixed = attrs if auto_pad == "SAME_UPPER" else attrs | {"auto_pad": None, "pads": pads}
        standard = ReferenceEvaluator(node("ConvTranspose", "x, w", "y", fixed))
        (y,) = standard.run(None, {"x": wide(x), "w": wide(weights)})
        y += 0 if bias is None else bias.reshape(-1, *[1] * rank)
        inputs = [x, weights, i64(pads), bias]
        yield case("com.microsoft.ConvTransposeWithDynamicPads", 1, inputs, attrs, expected=y)
