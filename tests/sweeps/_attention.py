"""What the oracles of the attention operators share. Operands are [batch, heads, length, depth]."""

import numpy as np

# Lengths under, at and over the kernel's strips, and past its blocks of keys.
LENGTHS = [1, 1, 2, 3, 4, 7, 8, 9, 13]
PAST_LENGTHS = [0, 1, 5, 12, 70, 131]


def wide(tensor):
    return np.asarray(tensor).astype(np.float64)


def packed(x):
    """As [batch, length, heads * depth]."""
    batch, heads, length, depth = x.shape
    return x.swapaxes(1, 2).reshape(batch, length, heads * depth)


def unpacked(x, heads):
    batch, length, width = x.shape
    return x.reshape(batch, length, heads, width // heads).swapaxes(1, 2)


def for_each_head(shared, heads):
    return np.repeat(wide(shared), heads // shared.shape[1], axis=1)


def scores_of(query, key, scale=None):
    scale = scale or query.shape[-1] ** -0.5
    return wide(query) @ for_each_head(key, query.shape[1]).swapaxes(2, 3) * scale


def capped(scores, softcap):
    return softcap * np.tanh(scores / softcap) if softcap else scores


def softmax(scores, sinks=-np.inf):
    """A row of nothing but -infinity gives zeros."""
    peak = np.maximum(scores.max(-1, keepdims=True, initial=-1e300), sinks)
    weights = np.exp(scores - peak)
    total = weights.sum(-1, keepdims=True) + np.exp(sinks - peak)
    return weights / np.where(total > 0, total, 1)


def weighted(weights, value):
    return weights @ for_each_head(value, weights.shape[1])


def ahead(queries, keys, offsets):
    """How far each key lies after each query, whose first is at the batch entry's offset."""
    return np.arange(keys) - np.arange(queries)[:, None] - np.reshape(offsets, [-1, 1, 1, 1])


def rotated(x, cos, sin, interleaved):
    """The tables are [batch, length, pairs]. Each pair is a complex number."""
    pairs = cos.shape[-1]
    real = np.arange(pairs) * (2 if interleaved else 1)
    imaginary = real + (1 if interleaved else pairs)
    y = wide(x)
    turned = (y[..., real] + 1j * y[..., imaginary]) * (wide(cos) + 1j * wide(sin))[:, None]
    y[..., real], y[..., imaginary] = turned.real, turned.imag
    return y


def rotary_tables(rng, shape, element_type):
    angles = rng.tensor(shape, "float64", -3, 3)
    kind = rng.tensor([], element_type).dtype
    return np.cos(angles).astype(kind), np.sin(angles).astype(kind)


def sometimes(rng, value, probability=0.5):
    return value if rng.chance(probability) else None
