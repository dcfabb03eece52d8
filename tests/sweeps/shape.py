"""The operators that read or change a shape, against numpy."""

import math

import numpy as np
from _movement import INT64_MAX, any_shape, attribute_or_input, forms, some_axes, spelled
from sweep import case, i64, in_one_session


def shape_and_size(rng):
    for opset, element_type in forms("Shape", extra=3):
        x = rng.tensor(any_shape(rng), element_type)
        ends = [None, -9, -2, -1, 0, 1, 2, 9, INT64_MAX] if opset >= 15 else [None]
        start, end = rng.pick(ends), rng.pick(ends)
        attrs = {"start": start, "end": end}
        yield case("Shape", opset, [x], attrs, expected=i64(x.shape[start:end]))
    for opset, element_type in forms("Size", extra=1):
        x = rng.tensor(any_shape(rng), element_type)
        yield case("Size", opset, [x], expected=i64(x.size))


def reshape(rng):
    for opset, element_type in forms("Reshape", extra=5):
        x = rng.tensor(any_shape(rng, 1), element_type)
        allows_zero = opset >= 14 and rng.chance()
        shape = list(x.shape)
        if x.size > 0 or allows_zero:
            shape = rng.np.permutation(shape + [1] * rng.int(0, 1)).tolist()
        wanted = [
            0 if not allows_zero and x.shape[i : i + 1] == (dim,) and rng.chance() else dim
            for i, dim in enumerate(shape)
        ]
        if x.size > 0 and rng.chance():
            wanted[rng.axis(len(wanted))] = -1
        inputs, attrs = attribute_or_input(opset >= 5, x, "shape", wanted)
        attrs["allowzero"] = 1 if allows_zero else None
        yield case("Reshape", opset, inputs, attrs, expected=x.reshape(shape))
    one = rng.tensor([1, 1])
    yield case("Reshape", 13, [one, i64([])], expected=one.reshape([]))


def flatten(rng):
    for opset, element_type in forms("Flatten", extra=4):
        x = rng.tensor(any_shape(rng), element_type)
        axis = rng.int(-x.ndim if opset >= 11 else 0, x.ndim)
        y = x.reshape(math.prod(x.shape[:axis]), math.prod(x.shape[axis:]))
        yield case("Flatten", opset, [x], {"axis": axis}, expected=y)


def squeeze_and_unsqueeze(rng):
    for operator in ("Squeeze", "Unsqueeze"):
        for opset, element_type in forms(operator, extra=4):
            shape = any_shape(rng, 1, 5)
            axes = some_axes(rng, len(shape))
            wide = rng.tensor([1 if i in axes else n for i, n in enumerate(shape)], element_type)
            axes = spelled(rng, axes, len(shape), opset >= 11)
            x, y = wide.squeeze(tuple(axes)), wide
            if operator == "Squeeze":
                x, y, axes = (y, x, axes) if rng.chance(0.7) else (y, y.squeeze(), None)
            yield case(
                operator, opset, *attribute_or_input(opset >= 13, x, "axes", axes), expected=y
            )


def changing_shapes(rng):
    x = rng.tensor([2, 3, 4])
    shapes = [[4, 6], [6, -1], [-1, 1], [4, 6]]
    yield in_one_session(*(case("Reshape", 14, [x, i64(s)], expected=x.reshape(s)) for s in shapes))
    inputs = [rng.tensor(shape) for shape in ([2, 3], [0, 3], [5, 1])]
    yield in_one_session(*(case("Shape", 15, [x], expected=i64(x.shape)) for x in inputs))


def transpose(rng):
    for opset, element_type in forms("Transpose", extra=12):
        x = rng.tensor(any_shape(rng, 0, 6), element_type)
        order = rng.np.permutation(x.ndim).tolist() if x.ndim and rng.chance(0.8) else None
        yield case("Transpose", opset, [x], {"perm": order}, expected=np.transpose(x, order))
