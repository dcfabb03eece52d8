"""Pieces of real networks, which the optimizer rewrites, and near misses of what it looks for."""

import numpy as np
import torch
from program import program, weights
from sweep import f32, i64
from torch import nn


def _pictures(rng):
    return [rng.tensor([batch, 4, *sides]) for batch, *sides in [(2, 6, 8), (1, 7, 5)]]


def _tokens(rng):
    return [rng.tensor([batch, length, 8]) for batch, length in [(2, 5), (1, 1), (3, 2)]]


def after_a_convolution(rng):
    """The optimizer changes the layout of what follows a convolution."""
    for tail in [
        "F.interpolate(y, scale_factor=1.5, mode='bilinear', align_corners=True)",
        "F.interpolate(y, scale_factor=0.6, mode='bicubic', align_corners=True)",
        "F.interpolate(F.max_pool2d(y, 2, ceil_mode=True), y.shape[2:]) + y",
        "F.avg_pool2d(y, 3, 2, 1, ceil_mode=True)",
        "F.max_pool2d(F.pad(y, (0, 1, 0, 1)), 2, return_indices=True)",
        "F.avg_pool2d(F.pad(y, (1, 1, 1, 1)), 3, 1, 1, count_include_pad=False)",
        "y * F.hardsigmoid(F.adaptive_avg_pool2d(y, 1))",
        "y.unflatten(1, (2, 2)).transpose(1, 2).flatten(1, 2)",
        "F.pixel_shuffle(y, 2)",
        "F.layer_norm(y.permute(0, 2, 3, 1), [4]).permute(0, 3, 1, 2) + x",
        "F.group_norm(y, 2) * y.sigmoid()",
        "F.glu(y, 1), y.argmax(1), y.softmax(1)",
        "torch.cat([y[..., ::2, ::2], y.flip(1)[..., ::2, ::2]], 1)",
        "torch.atan2(y[:, :2].relu(), y[:, 2:].relu())",
    ]:
        expression = f"(lambda y: ({tail}))(layer(x))"
        yield program(expression, "dynamic", x=_pictures(rng), layer=nn.Conv2d(4, 4, 3, padding=1))


def spelled_out(rng):
    scores = "(x @ x.transpose(1, 2))"
    for expression in [
        "x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + 1e-6) * (1 + w)",
        "(x - x.mean(-1, True)) / (x.var(-1, False, True) + 1e-2).sqrt() * w",
        "(x - x.mean(-1, True)) / (x.std(-1, True, True) + 1e-2) * w",
        "(x - x.mean(1, True)) / (x.var(1, False, True) + 1e-2).sqrt() * w",
        "0.5 * x * (1 + torch.tanh(0.7978845608 * (x + 0.044715 * x**3)))",
        "0.5 * x * (1 + torch.erf(x / 1.5))",
        "x * torch.sigmoid(1.702 * x)",
        "x * w.cos() + torch.cat([-x[..., 4:], x[..., :4]], -1) * w.sin()",
        "x + torch.sin(w * x) ** 2 / w",
        f"({scores} + torch.full((x.shape[1], x.shape[1]), -inf).triu(1)).softmax(-1) @ x",
        f"{scores}.softmax(1) @ x",
        f"(30 * torch.tanh({scores} / 30)).softmax(-1) @ x",
        "torch.einsum('bid,bjd->bij', x, x * w)",
    ]:
        yield program(expression, "dynamic", x=_tokens(rng), w=weights(rng, [8]))


def transformers(rng):
    for first in [False, True]:
        layer = nn.TransformerEncoderLayer(8, 2, 8, activation="gelu", norm_first=first)
        padding = np.array([[0, 0, 1], [0, 0, 0]], bool)
        call = "layer(x, src_key_padding_mask=padding)"
        about = f"TransformerEncoderLayer, norm_first={first}"
        yield program(call, about, x=rng.tensor([3, 2, 8]), padding=padding, layer=layer)


def durations(rng):
    """A speech model repeats each token for as long as it predicts."""
    counts = [i64([2, 0, 3]), i64([1, 1, 0])]
    yield program("x.repeat_interleave(n, 0)", x=rng.tensor([3, 2]), n=counts, dynamo=())
    mask = "torch.arange(n.sum())[None] < n.cumsum(0)[:, None]"
    yield program(mask, n=counts, dynamo=())
    yield program("x.exp().ceil().clamp(min=1).long()", x=f32([-200, 0, 0.5, 2]))


def quantization(rng):
    # In steps of the scale, these are ties or out of range.
    x = f32([[-40, -0.375, -0.125, 0.125], [0.375, 0.625, 0.3, 70]])
    for zero, low, high in [(0, -128, 127), (3, 0, 255), (3, 0, 127)]:
        call = f"torch.fake_quantize_per_tensor_affine(x, 0.25, {zero}, {low}, {high})"
        yield program(call, x=x, dynamo=())
    call = "torch.fake_quantize_per_channel_affine(x, scales, zeros, 0, -128, 127)"
    grid = {"scales": torch.tensor([0.25, 0.05]), "zeros": torch.zeros(2, dtype=torch.int32)}
    yield program(call, x=x, **grid, dynamo=())


def losses(rng):
    for reduction in ["none", "mean", "sum"]:
        call = f"F.cross_entropy(x, labels, w, ignore_index=1, reduction='{reduction}')"
        inputs = {"x": rng.tensor([4, 3]), "labels": i64([2, 1, 0, 2])}
        yield program(call, **inputs, w=weights(rng, [3]).abs())
