"""Exact integer arithmetic, and random operands, for the sweeps of quantized operators."""

import itertools

import numpy as np

BYTES = ["uint8", "int8"]
ONE_STEP = {"rtol": 0, "atol": 0, "steps": 1}
SATURATES = "on x86-64, sums of two products of uint8 and int8 saturate at 16 bits"


def scales(rng, shape=(), low=0.01, high=0.05):
    return rng.tensor(shape, "float32", low, high)


def weights(rng, shape, element_type, zero_shape=()):
    """With their zero points: anything, or bell-shaped as trained weights are, with outliers."""
    if rng.chance(0.4):
        return rng.tensor(shape, element_type), rng.tensor(zero_shape, element_type)
    middle = 128 if element_type == "uint8" else 0
    values = rng.np.normal(middle, rng.pick([10, 30]), shape)
    values = np.where(rng.np.random(shape) < 0.005, rng.tensor(shape, element_type), values)
    spread = rng.pick([0, 9])
    zero = rng.tensor(zero_shape, element_type, middle - spread, middle + spread)
    return saturated(values, element_type), zero


def saturated(values, element_type):
    limits = np.iinfo(element_type)
    return np.clip(np.rint(values), limits.min, limits.max).astype(element_type)


def centred(values, zero):
    return values.astype(np.int64) - (0 if zero is None else zero)


def dequantized(values, scale, zero):
    return centred(values, zero).astype(np.float32) * scale


def quantized(reals, scale, zero):
    return saturated(np.rint(reals / scale) + zero.astype(np.float64), zero.dtype)


def requantized(sums, factor, zero):
    """`factor` is x_scale * w_scale / y_scale, in float32."""
    return saturated(
        np.rint(sums.astype(np.float32) * factor) + zero.astype(np.float64), zero.dtype
    )


def output_scale(reals):
    """One at which a few outputs saturate."""
    return np.float32(max(np.abs(reals).max(initial=0), 1e-3) / 150)


def dynamically_quantized(x):
    low, high = x.min(initial=0), x.max(initial=0)
    scale = (high - low) / np.float32(255) if high > low else np.float32(1)
    zero = saturated(-low / scale, "uint8")
    return quantized(x, scale, zero), scale, zero


def along(values, axis, rank):
    """Shaped to broadcast along one axis."""
    return None if values is None else values.reshape([-1] + [1] * (rank - 1 - axis % rank))


def convolve(x, w, attrs):
    """On int64 tensors that are less their zero points."""
    rank = x.ndim - 2
    strides, dilations = (attrs.get(name, [1] * rank) for name in ("strides", "dilations"))
    pads = attrs.get("pads", [0] * 2 * rank)
    x = np.pad(x, [(0, 0), (0, 0), *zip(pads[:rank], pads[rank:], strict=True)])
    axes = list(zip(x.shape[2:], w.shape[2:], strides, dilations, strict=True))
    sizes = [(size - (kernel - 1) * gap - 1) // stride + 1 for size, kernel, stride, gap in axes]
    groups = attrs.get("group", 1)
    x = x.reshape(x.shape[0], groups, w.shape[1], *x.shape[2:])
    grouped = w.reshape(groups, len(w) // groups, *w.shape[1:])
    y = 0
    for tap in itertools.product(*map(range, w.shape[2:])):
        places = zip(tap, dilations, strides, sizes, strict=True)
        seen = [slice(t * gap, t * gap + (n - 1) * step + 1, step) for t, gap, step, n in places]
        y = y + np.einsum("ngc...,gmc->ngm...", x[(..., *seen)], grouped[(..., *tap)])
    return y.reshape(x.shape[0], len(w), *sizes)


def conv_geometry(rng):
    """The shapes of an input and of weights, and attributes, for each kind of kernel."""
    kind = rng.pick(["any", "any", "grouped", "depthwise", "pointwise", "3x3"])
    rank = 2 if kind == "3x3" else rng.pick([1, 2, 2, 3])
    kernel = rng.shape(rank, 1, 5 if rank < 3 else 2)
    attrs = {"strides": rng.shape(rank, 1, 2), "pads": rng.shape(2 * rank, 0, 2)}
    groups, channels, columns = 1, rng.int(1, 9), rng.int(1, 19)
    if kind == "grouped":
        groups = rng.int(2, 3)
    elif kind == "depthwise":
        groups, channels, columns = rng.int(2, 35), 1, rng.pick([1, 1, 1, 2])
    if kind == "pointwise":
        kernel, channels, attrs = [1] * rank, rng.int(1, 40), {}
    elif kind == "3x3":
        kernel, channels, attrs = [3, 3], rng.int(16, 24), {"pads": attrs["pads"]}
    elif rng.chance(0.3):
        attrs["dilations"] = rng.shape(rank, 1, 3)
    gaps = attrs.get("dilations", [1] * rank)
    room = 12 if rank < 3 else 3
    sizes = [(k - 1) * gap + rng.int(1, room) for k, gap in zip(kernel, gaps, strict=True)]
    x = [rng.int(1, 2), groups * channels, *sizes]
    return x, [groups * columns, channels, *kernel], attrs | {"group": groups}
