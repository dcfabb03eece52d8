"""What the sweeps of operators that move data share."""

import numpy as np
from sweep import element_types, opsets

INT64_MAX = np.iinfo(np.int64).max


def forms(operator, constraint="T", extra=8):
    """Each opset with each type that it added, and then with float32 some more times."""
    seen = set()
    for opset in opsets(operator):
        added = [name for name in element_types(operator, opset, constraint) if name not in seen]
        seen.update(added)
        for element_type in added + ["float32"] * extra:
            yield opset, element_type


def any_shape(rng, least_rank=0, most_rank=4):
    """Dimensions of one are common, and now and then one is empty or longer than a vector."""
    shape = rng.shape(rng.int(least_rank, most_rank), 1, 4)
    if shape and rng.chance(0.4):
        shape[rng.axis(len(shape))] = rng.pick([0, 9, 17, 33])
    return shape


def spelled(rng, axes, rank, may_be_negative=True):
    """The same axes, with some counted from the end."""
    return [axis - rank if may_be_negative and rng.chance() else axis for axis in axes]


def some_axes(rng, rank):
    return rng.np.permutation(rank)[: rng.int(1, rank)].tolist()


def with_length(shape, axis, length):
    shape = list(shape)
    shape[axis] = length
    return shape


def zeros(shape, like):
    return np.full(shape, "", object) if like.dtype == object else np.zeros(shape, like.dtype)


def attribute_or_input(is_input, x, name, values):
    """The inputs and attributes of a node whose list of integers became an input at some opset."""
    if values is None:
        return [x], {}
    return ([x, np.array(values, np.int64)], {}) if is_input else ([x], {name: values})
