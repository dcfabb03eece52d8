"""Reductions, ArgMax, ArgMin and the cumulative operators, against NumPy."""

import numpy as np
from _operands import any_shape, edgy, forms, is_float, wide
from sweep import case, i64, in_one_session


def _ends(x):
    if x.dtype == bool:
        return False, True
    return (-np.inf, np.inf) if x.dtype == float else (np.iinfo(x.dtype).min, np.iinfo(x.dtype).max)


def _mean(x, **where):
    total = np.sum(x, **where)
    return total / (x.size // total.size) if total.size else total


REDUCTIONS = {
    "ReduceL1": lambda x, **where: np.sum(np.abs(x), **where),
    "ReduceL2": lambda x, **where: np.sqrt(np.sum(x * x, **where)),
    "ReduceLogSum": lambda x, **where: np.log(np.sum(x, **where)),
    "ReduceLogSumExp": lambda x, **where: np.logaddexp.reduce(x.astype(float), **where),
    "ReduceMax": lambda x, **where: np.max(x, initial=_ends(x)[0], **where),
    "ReduceMean": _mean,
    "ReduceMin": lambda x, **where: np.min(x, initial=_ends(x)[1], **where),
    "ReduceProd": np.prod,
    "ReduceSum": np.sum,
    "ReduceSumSquare": lambda x, **where: np.sum(x * x, **where),
}


def _onnxruntime_fault(operator, x):
    if operator in ("ReduceMax", "ReduceMin") and np.isnan(wide(x)).any():
        return "it drops a NaN or keeps it, depending on its place"
    if operator == "ReduceMean" and x.size == 0:
        return "the mean of nothing is undefined: it gives 0, and onnx.reference NaN"
    if operator == "ReduceLogSumExp" and not is_float(x.dtype.name):
        return "it truncates each exponential to an integer"
    if x.dtype == np.int64 and np.abs(x).max(initial=0) > 2**53:
        return "it sums int64 in doubles"
    return None


def _reduction(rng, operator, opset, x, axes=None):
    if axes is None:
        axes = [axis for axis in rng.np.permutation(x.ndim).tolist() if rng.chance()]
    written = [axis - x.ndim * (opset >= 11 and rng.chance()) for axis in axes]
    attrs, inputs = {"keepdims": rng.pick([None, 0, 1])}, [x]
    if opset >= (13 if operator == "ReduceSum" else 18):
        attrs["noop_with_empty_axes"] = rng.pick([None, 0, 1])
        inputs += [i64(written)] if axes or rng.chance() else []
    elif axes:
        attrs["axes"] = written
    axis = tuple(axes if axes or attrs.get("noop_with_empty_axes") else range(x.ndim))
    y = REDUCTIONS[operator](wide(x), axis=axis, keepdims=attrs["keepdims"] != 0)
    fault = _onnxruntime_fault(operator, x)
    return case(operator, opset, inputs, attrs, expected=y, onnxruntime_fault=fault)


def every_opset_and_element_type(rng):
    for operator in REDUCTIONS:
        for opset, element_type in forms(rng, operator):
            # The logarithm and the mean of no integers are undefined.
            shape = any_shape(rng, may_be_empty=is_float(element_type))
            if is_float(element_type) and operator == "ReduceProd":
                x = rng.tensor(shape, element_type, 0.9, 1.1)
            elif operator == "ReduceProd":
                x = rng.tensor(rng.shape(rng.int(0, 2), 1, 3), element_type, 1, 5)
            else:
                is_positive = "Log" in operator or "uint" in element_type
                x = rng.tensor(shape, element_type, 1 if is_positive else -4, 4)
            yield _reduction(rng, operator, opset, x)


def empty_axes_give_the_identity(rng):
    for operator in REDUCTIONS:
        has_integers = operator in ("ReduceMax", "ReduceMin", "ReduceProd", "ReduceSum")
        for element_type in ["float32", "float64"] + ["int32", "uint64"] * has_integers:
            x = rng.tensor([2, 0, 3], element_type)
            yield _reduction(rng, operator, 20, x, rng.pick([[1], [0, 1], [2, 1]]))


def special_values(rng):
    for operator in REDUCTIONS:
        for element_type in ("float32", "float64"):
            for axis in (0, 1):
                yield _reduction(rng, operator, 20, edgy(rng, [6, 7], element_type), [axis])


def long_integers_are_exact(rng):
    for operator in ("ReduceSum", "ReduceMax", "ReduceMin", "ReduceL1"):
        for element_type, low in (("int64", -(2**58)), ("uint64", 2**58)):
            x = rng.tensor([3, 5], element_type, low, 2**59 + low * 4 * (low > 0))
            yield _reduction(rng, operator, 20, x, [rng.int(0, 1)])


def axes_that_are_halved_or_tiled(rng):
    for operator in ("ReduceMean", "ReduceMax", "ReduceMin", "ReduceL1", "ReduceSumSquare"):
        for shape, axes in [
            ([2, 4099], [1]),
            ([2051, 3], [0]),
            ([18, 275], [0]),
            ([9, 4, 35], [0, 2]),
        ]:
            yield _reduction(rng, operator, 18, rng.tensor(shape), axes)


def axes_that_change_between_runs(rng):
    x = rng.tensor([2, 3, 4])
    runs = [
        case("ReduceSum", 13, [x, i64(axes)], expected=x.sum(tuple(axes), keepdims=True))
        for axes in ([0], [2], [1, 2], [0])
    ]
    yield in_one_session(*runs)


def positions_of_extremes_with_ties(rng):
    for operator, function in (("ArgMax", np.argmax), ("ArgMin", np.argmin)):
        for opset, element_type in [*forms(rng, operator), *[(13, "float32")] * 10]:
            shape = any_shape(rng, 1, may_be_empty=False)
            x = rng.np.choice(rng.tensor([rng.pick([3, 999])], element_type), shape)
            axis = rng.axis(x.ndim) if opset >= 11 else rng.int(0, x.ndim - 1)
            keepdims, from_end = rng.int(0, 1), rng.int(0, 1) if opset >= 12 else None
            y = function(np.flip(wide(x), axis) if from_end else wide(x), axis, keepdims=keepdims)
            attrs = {"axis": axis, "keepdims": keepdims, "select_last_index": from_end}
            yield case(operator, opset, [x], attrs, expected=shape[axis] - 1 - y if from_end else y)


def cumulative(rng):
    for operator, function in (("CumSum", np.add), ("CumProd", np.multiply)):
        for opset, element_type in [*forms(rng, operator), *forms(rng, operator)]:
            bounds = (0.9, 1.1) if is_float(element_type) else (None, None)
            x = rng.tensor(any_shape(rng, 1), element_type, *bounds)
            axis, exclusive, reverse = rng.axis(x.ndim), rng.int(0, 1), rng.int(0, 1)
            lines = np.moveaxis(wide(x), axis, 0)[:: -1 if reverse else 1]
            totals = function.accumulate(lines, dtype=lines.dtype)
            if exclusive:
                totals = np.concatenate([np.full_like(totals[:1], function.identity), totals[:-1]])
            y = np.moveaxis(totals[:: -1 if reverse else 1], 0, axis)
            inputs = [x, np.array(axis, rng.pick([np.int32, np.int64]))]
            attrs = {"exclusive": exclusive, "reverse": reverse}
            yield case(operator, opset, inputs, attrs, expected=y)
