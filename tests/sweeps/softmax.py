"""Softmax, LogSoftmax and Hardmax, against their formulas in float64."""

import math

import numpy as np
from _operands import any_shape, forms, wide
from sweep import case, opsets


def _log_softmax(x, axis):
    shifted = x - x.max(axis, keepdims=True, initial=-np.inf)
    return shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))


def _hardmax(x, axis):
    is_largest = x == x.max(axis, keepdims=True, initial=-np.inf)
    return (is_largest & (is_largest.cumsum(axis) == 1)).astype(float)


SOFTMAXES = {
    "Softmax": lambda x, axis: np.exp(_log_softmax(x, axis)),
    "LogSoftmax": _log_softmax,
    "Hardmax": _hardmax,
}


def softmaxes_flatten_before_opset_13(rng):
    for operator, function in SOFTMAXES.items():
        for opset, element_type in [
            *forms(rng, operator),
            *[(o, "float32") for o in opsets(operator) * 3],
        ]:
            x = rng.tensor(any_shape(rng, 2), element_type, -9, 9)
            given = rng.pick([None, rng.axis(x.ndim) if opset >= 11 else 0])
            axis = given if given is not None else -1 if opset >= 13 else 1
            if opset >= 13:
                y = function(wide(x), axis)
            else:
                rows = wide(x).reshape(math.prod(x.shape[:axis]), math.prod(x.shape[axis:]))
                y = function(rows, 1).reshape(x.shape)
            yield case(operator, opset, [x], {"axis": given}, expected=y)


def softmaxes_of_large_and_masked_scores(rng):
    for operator in ("Softmax", "LogSoftmax"):
        for shape in ([5, 2], [7, 19], [2, 2100]):
            for axis in (0, 1):
                x = rng.with_specials(rng.tensor(shape) + np.float32(1e4), [-np.inf, -1e30])
                y = SOFTMAXES[operator](wide(x), axis)
                yield case(operator, 13, [x], {"axis": axis}, expected=y)


def a_sum_that_float16_cannot_hold(rng):
    x = np.zeros([2**16], np.float16)
    yield case("Softmax", 13, [x], expected=x + 2.0**-16)


def rows_without_a_finite_largest_score(rng):
    for operator in ("Softmax", "LogSoftmax"):
        for length in (3, 21):
            x = rng.tensor([4, length])
            x[0], x[1, -1], x[2, 1] = -np.inf, np.inf, np.nan
            y = SOFTMAXES[operator](wide(x), 1)
            yield case(operator, 13, [x], expected=y)
            yield case(operator, 13, [x.T], {"axis": 0}, expected=y.T)
