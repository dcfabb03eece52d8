"""The operators that gather and scatter, against numpy's indexing, one index at a time."""

import numpy as np
from _movement import any_shape, forms, with_length
from sweep import ARITHMETIC, case, i64, in_one_session

REDUCTIONS = {"add": np.add, "mul": np.multiply, "max": np.maximum, "min": np.minimum}
NAN_FAULT = "its max and min drop a NaN"


def _data(rng, element_type, least_rank=1):
    return rng.tensor([max(dim, 1) for dim in any_shape(rng, least_rank)], element_type)


def _indices(rng, opset, shape, length, types=("int32", "int64")):
    return rng.tensor(shape, rng.pick(types), -length if opset >= 11 else 0, length - 1)


def gather(rng):
    for opset, element_type in forms("Gather", extra=15):
        x = _data(rng, element_type)
        axis = rng.axis(x.ndim)
        indices = _indices(rng, opset, any_shape(rng, 0, 2), x.shape[axis])
        y = np.asarray(x.take(indices, axis), x.dtype)
        fault = "it copies only the first string of a slice" if element_type == "string" else None
        yield case(
            "Gather", opset, [x, indices], {"axis": axis}, expected=y, onnxruntime_fault=fault
        )


def changing_indices(rng):
    x = rng.tensor([40, 5])
    lists = [[3, 1], [1, 3], [], range(2, 30), [7] * 9, [-40, 39]]
    yield in_one_session(*(case("Gather", 13, [x, i64(i)], expected=x[i64(i)]) for i in lists))


def _element_indices(rng, opset, x, axis):
    """Indices, and the coordinates in x that they stand for."""
    shape = with_length([rng.int(1, dim) for dim in x.shape], axis, rng.int(0, 6))
    indices = _indices(rng, opset, shape, x.shape[axis])
    return indices, tuple(with_length(np.indices(shape), axis, indices))


def gather_elements(rng):
    for opset, element_type in forms("GatherElements", extra=12):
        x = _data(rng, element_type)
        axis = rng.axis(x.ndim)
        indices, places = _element_indices(rng, opset, x, axis)
        yield case("GatherElements", opset, [x, indices], {"axis": axis}, expected=x[places])


def _tuples(rng, x, batch_rank):
    """Indices for GatherND or ScatterND, and the coordinates in x that they stand for."""
    shape = [*x.shape[:batch_rank], *any_shape(rng, 0, 2)]
    dims = x.shape[batch_rank : rng.int(batch_rank + 1, x.ndim)]
    columns = [_indices(rng, 11, shape, dim, ["int64"]) for dim in dims]
    return np.stack(columns, -1), (*np.indices(shape)[:batch_rank], *columns)


def gather_nd(rng):
    for opset, element_type in forms("GatherND", extra=12):
        x = _data(rng, element_type)
        batch_rank = rng.int(0, x.ndim - 1) if opset >= 12 else 0
        indices, places = _tuples(rng, x, batch_rank)
        y = np.asarray(x[places], x.dtype)
        yield case("GatherND", opset, [x, indices], {"batch_dims": batch_rank or None}, expected=y)


def _scatter(rng, operator, opset, x, reduction):
    attrs = {"reduction": reduction}
    if operator == "ScatterND":
        indices, places = _tuples(rng, x, 0)
    else:
        attrs["axis"] = rng.axis(x.ndim)
        indices, places = _element_indices(rng, opset, x, attrs["axis"])
    y = x.copy()
    # Without a reduction the order of updates is open, so those of one place are equal.
    updates = np.asarray(rng.np.permuted(x)[places], x.dtype)
    if reduction:
        REDUCTIONS[reduction].at(y, places, updates)
    else:
        y[places] = updates[()]
    fault = NAN_FAULT if reduction in ("max", "min") and np.isnan(x).any() else None
    options = {"tolerance": ARITHMETIC if reduction else None, "onnxruntime_fault": fault}
    return case(operator, opset, [x, indices, updates], attrs, expected=y, **options)


def scatter(rng):
    for operator in ("Scatter", "ScatterElements", "ScatterND"):
        for opset, element_type in forms(operator, extra=5):
            yield _scatter(rng, operator, opset, _data(rng, element_type), None)


def scatter_with_reductions(rng):
    for operator in ("ScatterElements", "ScatterND"):
        for element_type in ("float32", "float64", "float16", "int8", "int64", "uint64", "bool"):
            for reduction in REDUCTIONS:
                opset = 16 if reduction == "add" else 18
                yield _scatter(rng, operator, opset, _data(rng, element_type), reduction)
        for reduction in REDUCTIONS:
            yield _scatter(rng, operator, 18, rng.with_specials(_data(rng, "float32")), reduction)


def tensor_scatter(rng):
    for opset, element_type in forms("TensorScatter", extra=12):
        cache = _data(rng, element_type, 2)
        axis = rng.int(1, cache.ndim - 1)
        room, mode = cache.shape[axis], rng.pick(["linear", "circular"])
        length = rng.int(1, room)
        update = rng.tensor(with_length(cache.shape, axis, length), element_type)
        last_start = room - length if mode == "linear" else 2**40
        starts = rng.tensor(cache.shape[:1], "int64", 0, last_start) if rng.chance(0.8) else None
        y = cache.copy()
        for batch, step in np.ndindex(len(cache), length):
            place = (step + (0 if starts is None else starts[batch])) % room
            y.swapaxes(1, axis)[batch, place] = update.swapaxes(1, axis)[batch, step]
        attrs = {"axis": axis - cache.ndim * rng.int(0, 1), "mode": mode}
        yield case("TensorScatter", opset, [cache, update, starts], attrs, expected=y)


def compress(rng):
    for opset, element_type in forms("Compress"):
        x = rng.tensor(any_shape(rng, 1), element_type)
        axis = rng.int(-x.ndim if opset >= 11 else 0, x.ndim - 1) if rng.chance(0.7) else None
        length = x.size if axis is None else x.shape[axis]
        condition = rng.tensor([max(length - rng.int(0, 1), 0)], "bool")
        y = np.compress(condition, x, axis)
        yield case("Compress", opset, [x, condition], {"axis": axis}, expected=y)


def reverse_sequence(rng):
    for opset, element_type in forms("ReverseSequence"):
        x = _data(rng, element_type, 2)
        lengths = rng.tensor(x.shape[:1], "int64", 1, x.shape[1])
        y = x.copy()
        for batch, length in enumerate(lengths):
            y[batch, :length] = x[batch, :length][::-1]
        batch_axis = rng.int(0, 1)
        x, y = x.swapaxes(0, batch_axis), y.swapaxes(0, batch_axis)
        attrs = {"batch_axis": batch_axis, "time_axis": 1 - batch_axis}
        yield case("ReverseSequence", opset, [x, lengths], attrs, expected=y)
