"""TopK, Unique and NonZero, against Python's stable sort and numpy."""

import math

import numpy as np
from _movement import any_shape, forms, zeros
from sweep import case, i64, in_one_session


def _top_k(opset, x, k, axis, largest, **options):
    """NaN counts as larger than any number, as in numpy and PyTorch."""
    lines = np.moveaxis(x, axis, -1)
    indices = np.zeros((*lines.shape[:-1], k), np.int64)
    for at in np.ndindex(lines.shape[:-1]):
        keys = [(True, 0) if math.isnan(v) else (False, v) for v in lines[at].tolist()]
        indices[at] = sorted(range(len(keys)), key=keys.__getitem__, reverse=bool(largest))[:k]
    indices = np.moveaxis(indices, -1, axis)
    attrs = {"axis": axis, "k": k if opset < 10 else None, "largest": None if largest else 0}
    inputs = [x] if opset < 10 else [x, i64([k])]
    expected = np.take_along_axis(x, indices, axis), indices
    return case("TopK", opset, inputs, attrs, expected=expected, **options)


def _with_repeats(rng, shape, element_type):
    few = rng.tensor([rng.int(1, 6)], element_type)
    return few[rng.tensor(shape, "int64", 0, len(few) - 1), ...]


def top_k(rng):
    for opset, element_type in forms("TopK", extra=12):
        shape = any_shape(rng, 1)
        x = (
            rng.tensor(shape, element_type)
            if rng.chance()
            else _with_repeats(rng, shape, element_type)
        )
        axis = rng.axis(x.ndim)
        yield _top_k(opset, x, rng.int(0, x.shape[axis]), axis, opset < 11 or rng.chance())


def top_k_of_long_lines(rng):
    for element_type in ("float32", "float32", "float16", "int64"):
        for k in (1, 2, 5, 40, 300, 700):
            x = rng.tensor([2, 700], element_type)
            x[1] = np.sort(x[1]) if rng.chance() else _with_repeats(rng, [700], element_type)
            yield _top_k(11, x, k, -1, rng.chance())


def top_k_of_special_values(rng):
    for element_type in ("float32", "float32", "float64", "float16"):
        for largest in (0, 1):
            for k in (1, 3, 20):
                x = rng.with_specials(rng.tensor([3, 45], element_type))
                yield _top_k(11, x, k, 1, largest)
    yield _top_k(11, i64([2**53, 2**53 + 1, -(2**63), 2**63 - 1, 2**63 - 2]), 4, 0, True)


def changing_k(rng):
    yield in_one_session(*(_top_k(11, rng.tensor([2, 9]), k, 1, True) for k in (3, 9, 0, 1)))


def unique(rng):
    for opset, element_type in forms("Unique", extra=25):
        if element_type.startswith("complex"):
            continue
        x = _with_repeats(rng, rng.shape(rng.int(1, 3), 1, 6), element_type)
        axis, is_sorted = rng.pick([None, rng.axis(x.ndim)]), rng.int(0, 1)
        source = x.ravel() if axis is None else x
        slices = [tuple(np.ravel(each).tolist()) for each in np.moveaxis(source, axis or 0, 0)]
        found = sorted(set(slices)) if is_sorted else list(dict.fromkeys(slices))
        firsts = i64([slices.index(each) for each in found])
        inverse = i64([found.index(each) for each in slices])
        expected = source.take(firsts, axis or 0), firsts, inverse, np.bincount(inverse)
        attrs = {"axis": axis, "sorted": is_sorted}
        yield case("Unique", opset, [x], attrs, expected=expected[: rng.pick([1, 2, 4, 4])])
    nothing = rng.tensor([0])
    yield case("Unique", 11, [nothing], expected=(nothing, i64([]), i64([]), i64([])))


def non_zero(rng):
    for opset, element_type in forms("NonZero"):
        x = rng.tensor(any_shape(rng, 1), element_type)
        x = np.where(rng.tensor(x.shape, "bool"), x, zeros([], x))
        x = rng.with_specials(x) if element_type == "float32" else x
        yield case("NonZero", opset, [x], expected=i64(np.nonzero(x != zeros([], x))))
