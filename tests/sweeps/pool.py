"""The pools and MaxUnpool, against a list of the elements of each window."""

import itertools
import math

import numpy as np
from sweep import ARITHMETIC, case, element_types, graph_case, in_one_session, node, opsets

FIRST_WITH_CEIL_MODE = {"MaxPool": 10, "AveragePool": 10, "LpPool": 18}
FIRST_WITH_DILATIONS = {"MaxPool": 10, "AveragePool": 19, "LpPool": 18}
SAME_FAULT = "its SAME padding leaves out dilations, and turns negative under a long stride"


def _attributes(rng, operator, opset, rank):
    kernel = rng.shape(rank, 1, 5 if rank < 3 else 2)
    attrs = {"kernel_shape": kernel}
    if rng.chance(0.7):
        attrs["strides"] = rng.shape(rank, 1, 3)
    if opset >= FIRST_WITH_DILATIONS[operator] and rng.chance(0.3):
        attrs["dilations"] = rng.shape(rank, 1, 3)
    if rng.chance(0.3):
        attrs["auto_pad"] = rng.pick(["VALID", "SAME_UPPER", "SAME_LOWER"])
    else:
        attrs["pads"] = [rng.int(0, size - 1) for size in kernel * 2]
    if opset >= FIRST_WITH_CEIL_MODE[operator]:
        attrs["ceil_mode"] = rng.int(0, 1)
    if operator == "AveragePool" and opset >= 7:
        attrs["count_include_pad"] = rng.int(0, 1)
    if operator == "MaxPool" and opset >= 8:
        attrs["storage_order"] = rng.int(0, 1)
    if operator == "LpPool":
        attrs["p"] = rng.int(1, 3) + (0.5 if opset == 1 else 0)
    return attrs


def _axis(attrs, axis):
    rank = len(attrs["kernel_shape"])
    stride, dilation = (attrs.get(name, [1] * rank)[axis] for name in ("strides", "dilations"))
    return stride, dilation, (attrs["kernel_shape"][axis] - 1) * dilation + 1


def _windows(attrs, axis, length):
    """For each output: the places that it reads, and its number of taps, with the padding."""
    stride, dilation, extent = _axis(attrs, axis)
    rank = len(attrs["kernel_shape"])
    before, after = attrs.get("pads", [0] * 2 * rank)[axis::rank]
    if attrs.get("auto_pad", "").startswith("SAME"):
        total = max((math.ceil(length / stride) - 1) * stride + extent - length, 0)
        before = total // 2 if attrs["auto_pad"] == "SAME_UPPER" else total - total // 2
        after = total - before
    steps = (length + before + after - extent) / stride
    count = (math.ceil(steps) if attrs.get("ceil_mode") else math.trunc(steps)) + 1
    starts = [start for i in range(count) if (start := i * stride - before) < length]
    taps = [range(start, min(start + extent, length + after), dilation) for start in starts]
    return [([place for place in each if 0 <= place < length], len(each)) for each in taps]


def _pool(operator, x, attrs):
    dims = x.shape[2:]
    windows = [_windows(attrs, axis, length) for axis, length in enumerate(dims)]
    y = np.zeros(x.shape[:2] + tuple(map(len, windows)))
    indices = np.zeros(y.shape, np.int64)
    planes = x.astype(np.float64).reshape(*x.shape[:2], math.prod(dims))
    firsts = np.arange(math.prod(x.shape[:2])).reshape(x.shape[:2]) * math.prod(dims)
    for output in np.ndindex(y.shape[2:]):
        places, taps = zip(*(windows[axis][i] for axis, i in enumerate(output)), strict=True)
        points = np.array(list(itertools.product(*places))).T
        values = planes[..., np.ravel_multi_index(points, dims)]
        at = (..., *output)
        if operator == "MaxPool":
            y[at] = values.max(-1)
            order = "F" if attrs.get("storage_order") else "C"
            indices[at] = (
                firsts + np.ravel_multi_index(points, dims, order=order)[values.argmax(-1)]
            )
        elif operator == "AveragePool":
            count = math.prod(taps) if attrs.get("count_include_pad") else values.shape[-1]
            y[at] = values.sum(-1) / count
        else:
            y[at] = (np.abs(values) ** attrs["p"]).sum(-1) ** (1 / attrs["p"])
    return y, indices


def _input(rng, attrs, element_type):
    rank = len(attrs["kernel_shape"])
    spare = [0, 40, 12, 3, 2][rank]
    dims = [_axis(attrs, axis)[2] + rng.int(0, spare) for axis in range(rank)]
    return rng.tensor([rng.int(1, 2), rng.pick([1, 2, 3, 5]), *dims], element_type)


def _case(operator, opset, x, attrs, with_indices=False, fault=None):
    y, indices = _pool(operator, x, attrs)
    strides = attrs.get("strides", [1] * (x.ndim - 2))
    skips = any(a > b for a, b in zip(strides, attrs["kernel_shape"], strict=True))
    if attrs.get("auto_pad", "").startswith("SAME") and ("dilations" in attrs or skips):
        fault = SAME_FAULT
    expected = (y, indices) if with_indices else y
    options = {"expected": expected, "tolerance": ARITHMETIC, "onnxruntime_fault": fault}
    return case(operator, opset, [x], attrs, **options)


def every_opset_and_element_type(rng):
    for operator in FIRST_WITH_CEIL_MODE:
        for opset in opsets(operator):
            for element_type in element_types(operator, opset) * 2 + ["float32"] * 12:
                attrs = _attributes(rng, operator, opset, rng.pick([1, 1, 2, 2, 2, 2, 3, 4]))
                with_indices = "storage_order" in attrs and rng.chance(0.3)
                yield _case(operator, opset, _input(rng, attrs, element_type), attrs, with_indices)


def windows_that_overhang(rng):
    for operator in list(FIRST_WITH_CEIL_MODE) * 12:
        kernel, strides = rng.shape(2, 2, 5), rng.shape(2, 2, 4)
        attrs = {"kernel_shape": kernel, "strides": strides, "ceil_mode": rng.int(0, 1)}
        attrs |= {"LpPool": {"p": 2}, "AveragePool": {"count_include_pad": rng.int(0, 1)}}.get(
            operator, {}
        )
        dims = [max(k + rng.int(1 - s, 2), 1) for k, s in zip(kernel, strides, strict=True)]
        yield _case(operator, 19, rng.tensor([2, rng.pick([1, 5]), *dims]), attrs)


def not_a_number_wins_a_maximum(rng):
    for with_indices in [False] * 6 + [True] * 2:
        attrs = _attributes(rng, "MaxPool", 12, 2)
        x = rng.with_specials(_input(rng, attrs, "float32"))
        yield _case(
            "MaxPool", 12, x, attrs, with_indices, "whether it keeps a NaN depends on its place"
        )


def changing_shapes(rng):
    for operator in FIRST_WITH_CEIL_MODE:
        attrs = {"kernel_shape": [3, 3], "strides": [2, 2], "pads": [1, 1, 1, 1]}
        attrs |= {"p": 2} if operator == "LpPool" else {}
        inputs = [_input(rng, attrs, "float32") for _ in range(3)]
        yield in_one_session(*(_case(operator, 19, x, attrs) for x in [*inputs, inputs[0][:0]]))


def global_pools(rng):
    oracles = {
        "GlobalMaxPool": lambda x: x.max(-1),
        "GlobalAveragePool": lambda x: x.mean(-1),
        "GlobalLpPool": lambda x: np.sqrt((x * x).sum(-1)),
    }
    for operator, oracle in oracles.items():
        for opset in opsets(operator):
            for element_type in element_types(operator, opset) + ["float32"] * 5:
                dims = rng.pick([[1], [3], [301], [7, 7], [1, 1], [19, 23], [150, 2], [6, 7, 9]])
                x = rng.tensor([rng.int(1, 2), rng.int(1, 5), *dims], element_type)
                y = oracle(x.astype(np.float64).reshape(*x.shape[:2], -1))
                expected = y.reshape(y.shape + (1,) * len(dims))
                yield case(operator, opset, [x], expected=expected, tolerance=ARITHMETIC)


def unpooling_puts_each_maximum_back(rng):
    for opset in opsets("MaxUnpool"):
        for element_type in element_types("MaxUnpool", opset, "T1") * 3:
            kernel = rng.shape(rng.int(1, 3), 2, 3)
            attrs = {"kernel_shape": kernel, "strides": kernel}
            has_shape = rng.chance()
            dims = [size * rng.int(1, 3) + has_shape for size in kernel]
            x = rng.tensor([2, 3, *dims], element_type)
            y, indices = _pool("MaxPool", x, attrs)
            expected = np.zeros(x.shape)
            expected.flat[indices] = y
            inputs = {"x": x} | ({"shape": np.array(x.shape)} if has_shape else {})
            nodes = [
                node("MaxPool", "x", "y, indices", attrs),
                node("MaxUnpool", ["y", "indices", *list(inputs)[1:]], "z", attrs),
            ]
            yield graph_case(nodes, opset, inputs, ["z"], expected=expected)
