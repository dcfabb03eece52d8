"""Slice, Expand, Tile, Concat and Split, against numpy."""

import numpy as np
from _movement import (
    INT64_MAX,
    any_shape,
    attribute_or_input,
    forms,
    some_axes,
    spelled,
    with_length,
)
from sweep import case, i64, in_one_session


def _places(length, start, end, step):
    """Unlike Python, the standard moves a backward start from before the axis onto it."""
    end = None if end in (2**31 - 1, INT64_MAX) else end
    return np.arange(length)[max(start, -length) : end : step]


def _slice(rng, opset, x, index_type):
    has_axes = rng.chance(0.8)
    axes = some_axes(rng, x.ndim) if has_axes else list(range(x.ndim))
    far = int(np.iinfo(index_type).max)
    far_ends = [far, -far - 1, far // 2 + 2]
    steps = [rng.pick([1, 1, 2, 3, -1, -1, -2, far, -far - 1]) for _ in axes]
    has_steps = opset >= 10 and rng.chance(0.7)
    steps = steps if has_steps else [1] * len(axes)
    starts, ends, y = [], [], x
    for axis, step in zip(axes, steps, strict=True):
        length = x.shape[axis]
        low = rng.pick([0, 0, 1, -length, -length - 2, -far - 1, rng.int(-length, length)])
        high = rng.pick([-1, length, length + 2, rng.pick(far_ends), rng.int(-length, length)])
        start, end = (low, high) if step > 0 else (high, low)
        starts.append(start)
        ends.append(end)
        y = y.take(_places(length, start, end, step), axis)
    axes = spelled(rng, axes, x.ndim, opset >= 11) if has_axes else None
    if opset < 10:
        return case("Slice", opset, [x], {"starts": starts, "ends": ends, "axes": axes}, expected=y)
    lists = [starts, ends, axes, steps if has_steps else None]
    inputs = [None if each is None else np.array(each, index_type) for each in lists]
    return case("Slice", opset, [x, *inputs], expected=y)


def slices(rng):
    for opset, element_type in forms("Slice", extra=30):
        x = rng.tensor(any_shape(rng, 1), element_type)
        yield _slice(rng, opset, x, rng.pick([np.int32, np.int64, np.int64]))


def changing_slices(rng):
    x = rng.tensor([6, 5])
    yield in_one_session(
        *(
            case("Slice", 13, [x, i64([start]), i64([end])], expected=x[start:end])
            for start, end in [(1, 3), (2, 4), (0, INT64_MAX), (3, 3), (1, 3)]
        )
    )


def expand(rng):
    for opset, element_type in forms("Expand", extra=15):
        shape = any_shape(rng)
        dims, wanted = ([n if rng.chance(0.6) else 1 for n in shape] for _ in range(2))
        x = rng.tensor(dims[rng.int(0, 1) :], element_type)
        wanted = wanted[rng.int(0, 1) :]
        y = np.broadcast_to(x, np.broadcast_shapes(x.shape, wanted))
        yield case("Expand", opset, [x, i64(wanted)], expected=y)


def tile(rng):
    for opset, element_type in forms("Tile"):
        x = rng.tensor(any_shape(rng, 1), element_type)
        if opset == 1:
            count, axis = rng.int(1, 3), rng.int(0, x.ndim - 1)
            inputs = [x, np.array(count, x.dtype), np.array(axis, x.dtype)]
            yield case("Tile", 1, inputs, expected=np.concatenate([x] * count, axis))
        else:
            repeats = [rng.pick([0, 9] + [1, 2, 3] * 5) for _ in x.shape]
            yield case("Tile", opset, [x, i64(repeats)], expected=np.tile(x, repeats))


def _parts(rng, opset, element_type, lengths):
    shape = any_shape(rng, 1)
    axis = rng.int(-len(shape) if opset >= 11 else 0, len(shape) - 1)
    return axis, [rng.tensor(with_length(shape, axis, n), element_type) for n in lengths]


def concat(rng):
    for opset, element_type in forms("Concat"):
        axis, parts = _parts(rng, opset, element_type, rng.ints(rng.pick([1, 2, 2, 3, 7]), 0, 5))
        yield case("Concat", opset, parts, {"axis": axis}, expected=np.concatenate(parts, axis))
    parts = [rng.tensor([2, 1]) for _ in range(300)]
    yield case("Concat", 1, parts, expected=np.hstack(parts))


def a_growing_concat(rng):
    pairs = [[rng.tensor([2, length, 3]), rng.tensor([2, 1, 3])] for length in (0, 1, 2, 0)]
    yield in_one_session(
        *(case("Concat", 13, pair, {"axis": 1}, expected=np.hstack(pair)) for pair in pairs)
    )


def split(rng):
    for opset, element_type in forms("Split"):
        count, is_even = rng.int(1, 4), rng.chance(0.4)
        lengths = [rng.int(1, 4)] * count if is_even else rng.ints(count, 0, 5)
        if is_even and opset >= 18 and count > 1:
            lengths[-1] = max(lengths[-1] - rng.int(0, count - 1), 1)
        axis, parts = _parts(rng, opset, element_type, lengths)
        x = np.concatenate(parts, axis)
        inputs, attrs = attribute_or_input(opset >= 13, x, "split", None if is_even else lengths)
        attrs |= {"axis": axis, "num_outputs": count if is_even and opset >= 18 else None}
        yield case("Split", opset, inputs, attrs, expected=tuple(parts))
