"""Shapes and elements that try the edges of elementwise loops and reductions."""

import numpy as np
from sweep import element_types, opsets

# Under, at and over a vector, an unrolled loop, a converted chunk and a broadcast block.
LENGTHS = [1, 2, 3, 4, 5, 15, 16, 17, 33, 255, 257, 1025]


def is_float(element_type):
    return "float" in element_type


def forms(rng, operator, constraint="T"):
    """Every opset with float32 or its first type, and every type at one of its opsets."""
    allowed = {opset: element_types(operator, opset, constraint) for opset in opsets(operator)}
    for opset, types in allowed.items():
        yield opset, "float32" if "float32" in types else types[0]
    for element_type in sorted({each for types in allowed.values() for each in types}):
        yield rng.pick([each for each in allowed if element_type in allowed[each]]), element_type


def any_shape(rng, least_rank=0, may_be_empty=True):
    shape = rng.shape(rng.int(least_rank, 4), 1, 4)
    if shape and rng.chance(0.4):
        fitting = [length for length in LENGTHS if length * np.prod(shape) < 3000]
        shape[rng.axis(len(shape))] = rng.pick(fitting)
    if shape and may_be_empty and rng.chance(0.06):
        shape[rng.axis(len(shape))] = 0
    return shape


def broadcastable(rng, shape):
    """A shape that broadcasts to this one."""
    kept = shape[rng.int(0, len(shape)) :] if rng.chance(0.4) else shape
    return [1 if rng.chance(0.3) else dim for dim in kept]


def edgy(rng, shape, element_type):
    """A tensor that is rich in the extreme and special values of its type."""
    x = rng.tensor(shape, element_type)
    if is_float(element_type):
        return rng.with_specials(x)
    if "int" not in element_type:
        return x
    limits = np.iinfo(x.dtype)
    ends = [limits.min, limits.max, limits.max - 1, 0, 1, 2, max(limits.min, -1)]
    return np.where(rng.np.random(shape) < 0.4, rng.np.choice(np.array(ends, x.dtype), shape), x)


def wide(x):
    """Floats as float64, in which the oracles compute."""
    return x.astype(np.float64) if is_float(x.dtype.name) else x
