"""The operators that fill a tensor by a rule, against numpy and Python's integers."""

import numpy as np
from _movement import INT64_MAX, any_shape, forms, zeros
from sweep import case, dtype, element_types, f32, i64, opsets

from onnx import helper

FAR_DIAGONALS = [2**32, -(2**32), 2**62]


def constant_of_shape(rng):
    for opset, element_type in forms("ConstantOfShape", "T2", extra=2):
        shape, value = any_shape(rng), rng.tensor([1], element_type)
        y = np.broadcast_to(value.reshape([]), shape)
        yield case("ConstantOfShape", opset, [i64(shape)], {"value": value}, expected=y)
    yield case("ConstantOfShape", 9, [i64([2, 3])], expected=np.zeros([2, 3]))


def ranges(rng):
    for opset in opsets("Range"):
        for element_type in element_types("Range", opset) * 4:
            unit = 1 if "int" in element_type else 0.25
            start, limit = (unit * rng.int(-30, 30) for _ in range(2))
            delta = unit * rng.pick([1, 2, 7]) * rng.pick([-1] + [1 if limit > start else -1] * 4)
            inputs = [np.array(value, dtype(element_type)) for value in (start, limit, delta)]
            yield case("Range", opset, inputs, expected=np.arange(start, limit, delta))


def ranges_beyond_float64(_rng):
    for bounds in [
        (2**53 + 1, 2**53 + 8, 3),
        (INT64_MAX, INT64_MAX - 3, -1),
        (-(2**63), 2**62, 2**62),
    ]:
        yield case("Range", 11, [*map(i64, bounds)], expected=i64(list(range(*bounds))))


def eye_like(rng):
    for opset, element_type in forms("EyeLike", "T1"):
        x = rng.tensor(rng.shape(2, 0, 6), element_type)
        k = rng.pick([*range(-6, 7), *FAR_DIAGONALS])
        wanted = rng.pick(element_types("EyeLike", opset, "T2"))
        code = helper.np_dtype_to_tensor_dtype(np.dtype(dtype(wanted))) if rng.chance() else None
        rows, columns = np.indices(x.shape)
        yield case("EyeLike", opset, [x], {"k": k, "dtype": code}, expected=columns - rows == k)


def one_hot(rng):
    for opset, element_type in forms("OneHot", "T3", extra=15):
        index_type, depth_type = (rng.pick(element_types("OneHot", opset, "T1")) for _ in range(2))
        depth = rng.int(1, 6)
        least = 0 if opset < 11 or index_type.startswith("u") else -depth - 2
        indices = rng.tensor(any_shape(rng, 1, 3), "int64", least, depth + 2)
        axis = rng.axis(indices.ndim + 1) if opset >= 11 else rng.int(-1, indices.ndim)
        values = rng.tensor([2], element_type)
        is_hot = np.where(indices < 0, indices + depth, indices)[..., None] == np.arange(depth)
        y = values[np.moveaxis(is_hot, -1, axis).astype(int)]
        depths = np.full([1] * rng.int(0, 1), depth, dtype(depth_type))
        inputs = [indices.astype(dtype(index_type)), depths, values]
        yield case("OneHot", opset, inputs, {"axis": axis}, expected=y)
    inputs = [i64([2**32 + 1, 1, -(2**63)]), i64(2), f32([0, 1])]
    yield case("OneHot", 11, inputs, expected=f32([[0, 0], [0, 1], [0, 0]]))


def trilu(rng):
    for opset, element_type in forms("Trilu", extra=20):
        x = rng.tensor(any_shape(rng, 2), element_type)
        k, upper = rng.pick([None, None, *range(-4, 5), *FAR_DIAGONALS]), rng.int(0, 1)
        rows, columns = np.indices(x.shape[-2:])
        kept = columns - rows >= (k or 0) if upper else columns - rows <= (k or 0)
        inputs = [x, None if k is None else i64(k)]
        yield case(
            "Trilu", opset, inputs, {"upper": upper}, expected=np.where(kept, x, zeros([], x))
        )
