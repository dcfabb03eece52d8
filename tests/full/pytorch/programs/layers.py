"""Normalizations, attention, recurrent networks and Fourier transforms."""

import itertools

import numpy as np
import torch
from program import arguments, program, weights
from sweep import i64
from torch import nn


def _trained(layer):
    """A layer whose scales, shifts and statistics are not the initial ones and zeros."""
    for tensor in layer.state_dict().values():
        if tensor.is_floating_point():
            tensor.uniform_(0.5, 1.5)
    return layer.eval()


def normalizations(rng):
    x = rng.tensor([2, 4, 3, 5])
    for layer in [
        nn.BatchNorm2d(4),
        nn.InstanceNorm2d(4),
        nn.InstanceNorm2d(4, affine=True, track_running_stats=True),
        nn.GroupNorm(2, 4),
        nn.GroupNorm(4, 4, affine=False),
        nn.LayerNorm([3, 5], eps=0.1),
        nn.LayerNorm(5, elementwise_affine=False),
        nn.LocalResponseNorm(2, alpha=0.5),
        nn.PReLU(4),
    ]:
        dynamo = (18, 21) if isinstance(layer, nn.GroupNorm) else (18,)
        yield program("layer(x)", repr(layer), x=x, layer=_trained(layer), dynamo=dynamo)
    layer = _trained(nn.RMSNorm(5))
    yield program("layer(x)", repr(layer), x=x, layer=layer, torchscript=(), dynamo=(18, 23))
    yield program("F.layer_norm(x, [4])", "no variance", x=np.full([2, 4], 3, "f"))
    yield program("F.layer_norm(x, [4])", "far from 0", x=np.array([[1001, 999, 1002, 998]], "f"))
    yield program("F.normalize(x)", "a row of zeros", x=np.array([[0, 0], [3, 4]], "f"))
    yield program("F.cosine_similarity(x, x.flip(0))", x=x)
    yield program("x.softmax(1), x.log_softmax(0)", x=x, torchscript=(9, 11, 13))


def attention(rng):
    def attend(options, about="", queries=3, key_heads=2, **more):
        q = rng.tensor([2, 2, queries, 4])
        k, v = (rng.tensor([2, key_heads, 5, 4]) for _ in "kv")
        call = f"F.scaled_dot_product_attention(q, k, v, {options})"
        opsets = {"torchscript": (14, 20), "dynamo": (18, 23)}
        return program(call, about, q=q, k=k, v=v, **(opsets | more))

    visible = rng.tensor([2, 1, 3, 5], "bool") | (np.arange(5) == 0)
    blind = visible & (np.arange(3) != 1)[:, None]
    yield attend("scale=0.3")
    for queries in [1, 3, 5, 7]:
        yield attend("is_causal=True", queries=queries)
    yield attend("enable_gqa=True", key_heads=1, torchscript=())
    yield attend("mask", mask=rng.tensor([3, 5]))
    yield attend("mask", mask=visible)
    yield attend("mask", mask=visible[:, :, :1])
    yield attend("mask", "a query that sees nothing", mask=blind)
    for lowest in [-np.inf, np.finfo("f").min]:
        mask = np.where(blind, 0, lowest).astype("f")
        yield attend("mask", f"a row of {lowest}", mask=mask)
    q, k = rng.tensor([2, 2, 3, 4]), rng.tensor([2, 2, 5, 4])
    for lowest in ["-inf", "-1e9"]:
        spelled = f"(q @ k.transpose(2, 3) / 2).masked_fill(~mask, {lowest}).softmax(-1) @ k"
        yield program(spelled, "a query that sees nothing", q=q, k=k, mask=blind)
    layer = nn.MultiheadAttention(8, 2, batch_first=True)
    x, padding = rng.tensor([2, 3, 8]), np.array([[0, 0, 1], [0, 1, 1]], bool)
    call = "layer(x, x + 1, -x, key_padding_mask=padding)"
    yield program(call, "MultiheadAttention", x=x, padding=padding, layer=layer)


def _flat(result):
    y, state = result
    return (y, *state) if isinstance(state, tuple) else (y, state)


def _packed(layer, x, lengths):
    y, state = layer(nn.utils.rnn.pack_padded_sequence(x, lengths))
    return _flat((nn.utils.rnn.pad_packed_sequence(y)[0], state))


def recurrent(rng):
    for kind in [nn.RNN, nn.GRU, nn.LSTM]:
        stacked = kind(3, 2, num_layers=2, bidirectional=True, batch_first=True)
        x = [rng.tensor([2, steps, 3]) for steps in (4, 1, 6)]
        yield program("flat(layer(x))", repr(stacked), x=x, layer=stacked, flat=_flat, dynamo=())
        layer = kind(3, 2, bias=rng.chance())
        state = "(h, -h)" if kind is nn.LSTM else "h"
        inputs = {"x": rng.tensor([2, 2, 3]), "h": rng.tensor([1, 2, 2])}
        yield program(f"flat(layer(x, {state}))", repr(layer), **inputs, layer=layer, flat=_flat)
        layer = kind(3, 2, bidirectional=True)
        inputs = {"x": rng.tensor([4, 3, 3]), "n": i64([4, 2, 1])}
        call = "packed(layer, x, n)"
        yield program(call, repr(layer), **inputs, layer=layer, packed=_packed, dynamo=())


def fourier(rng):
    x = rng.tensor([2, 40])
    for size, center, onesided in itertools.product([8, 10], [False, True], [False, True]):
        length = rng.pick([size, size - 3])
        options = arguments(center=center, onesided=onesided, normalized=rng.chance())
        call = f"torch.stft(x, {size}, 3, {length}, window, {options}, return_complex=False)"
        yield program(call, x=x, window=torch.hann_window(length))
    yield program("torch.stft(x, 8, return_complex=False)", x=x[0])
    for call in ["rfft(x)", "rfft(x, 7, norm='ortho')", "fft(x, dim=0)", "rfft2(x)"]:
        yield program(f"torch.view_as_real(torch.fft.{call})", x=x[:, :10], torchscript=())
    for length in [None, 9]:
        call = f"torch.fft.irfft(torch.view_as_complex(z), {length})"
        yield program(call, z=rng.tensor([2, 5, 2]), torchscript=())


def phases(rng):
    """A vocoder takes the phase of every bin, and those of silence are exactly zero."""
    silence = np.zeros([1, 16], "f")
    spectrum = "torch.stft(x, 8, 4, window=window, return_complex=False)"
    phase = f"(lambda z: torch.atan2(z[..., 1], z[..., 0]).sin())({spectrum})"
    yield program(phase, "silence", x=silence, window=weights(rng, [8]).abs())
