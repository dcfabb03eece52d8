"""Pools and convolutions."""

import itertools

import numpy as np
from program import arguments, program, weights
from sweep import f32

LONGEST_SIDE = {1: 12, 2: 8, 3: 5}


def _window(rng, rank, dilated):
    """An input and a pool's window that fits it."""
    kernel = rng.ints(rank, 2, 4 if rank < 3 else 3)
    dilation = rng.ints(rank, 1, 2) if dilated else [1] * rank
    spans = [(taps - 1) * step + 1 for taps, step in zip(kernel, dilation, strict=True)]
    x = rng.tensor([1, 2, *(rng.int(span, max(span, LONGEST_SIDE[rank])) for span in spans)])
    return x, {
        "kernel_size": kernel,
        "stride": rng.ints(rank, 1, 3),
        "padding": [rng.int(0, taps // 2) for taps in kernel],
        "dilation": dilation if dilated else None,
    }


def max_pools(rng):
    flags = [False, True]
    for rank, ceil_mode, dilated, indices in itertools.product([1, 2, 3], flags, flags, flags):
        x, window = _window(rng, rank, dilated)
        options = arguments(**window, ceil_mode=ceil_mode, return_indices=indices)
        yield program(f"F.max_pool{rank}d(x, {options})", x=x)
    yield program("F.max_pool2d(x, 2, return_indices=True)", "ties", x=np.ones([2, 2, 4, 4], "f"))
    yield program("F.max_pool1d(x, 2, 1, 1)", "not finite", x=f32([[[-np.inf, 1, np.nan, 2, 3]]]))
    yield program("F.max_pool2d(x, 3, 2, 1)", "no batch", x=rng.tensor([2, 5, 6]))
    yield program("F.max_pool1d(F.pad(x, (1, 1)), 2, 1)", x=f32([[[-1, -2]]]))


def average_pools(rng):
    for rank, ceil_mode, counted in itertools.product(
        [1, 2, 3], [False, True, True], [False, True]
    ):
        x, window = _window(rng, rank, dilated=False)
        options = arguments(**window, ceil_mode=ceil_mode, count_include_pad=counted)
        yield program(f"F.avg_pool{rank}d(x, {options})", x=x)
    yield program("F.avg_pool2d(x, 2, divisor_override=3)", x=rng.tensor([1, 1, 4, 4]))
    yield program("F.lp_pool2d(x, 2, 3, 2, ceil_mode=True)", x=rng.tensor([1, 1, 6, 7]))
    yield program("F.lp_pool1d(x, 3, 2)", x=rng.tensor([1, 1, 6], low=0, high=2))


def last_windows(rng):
    """The last window overhangs, starts in the padding, or is longer than the whole input."""
    for length, window in [(3, "2, 2"), (5, "2, 2, 1"), (2, "3, 2"), (4, "1, 2"), (6, "3, 2, 1")]:
        x = rng.tensor([1, 1, length])
        yield program(f"F.max_pool1d(x, {window}, ceil_mode=True)", x=x)
        for counted in [False, True]:
            options = arguments(ceil_mode=True, count_include_pad=counted)
            yield program(f"F.avg_pool1d(x, {window}, {options})", x=x)
    yield program("F.max_pool1d(x, 3, 2, dilation=2, ceil_mode=True)", x=f32([[[1, 2, 3, 4]]]))
    yield program("F.max_pool2d(x, 3, 2, ceil_mode=True)", x=rng.tensor([1, 2, 2, 6]))


def adaptive_pools(rng):
    for rank, kind in itertools.product([1, 2, 3], ["avg", "max"]):
        x = rng.tensor([1, 2, *[4, 6, 2][:rank]])
        for size in [1, 2]:
            exporters = {"dynamo": ()} if kind == "max" or (rank, size) == (3, 2) else {}
            yield program(f"F.adaptive_{kind}_pool{rank}d(x, {size})", x=x, **exporters)
    for size in [(3, 4), (7, 2)]:
        x = rng.tensor([1, 2, 5, 7])
        yield program(f"F.adaptive_avg_pool2d(x, {size})", x=x, torchscript=())


def unpools(rng):
    for rank, sides in [(1, [6]), (1, [7]), (2, [4, 6]), (2, [5, 7]), (3, [2, 4, 3])]:
        pooled = f"F.max_pool{rank}d(x, 2, return_indices=True)"
        unpooled = f"F.max_unpool{rank}d(*{pooled}, 2, output_size={sides})"
        yield program(unpooled, x=rng.tensor([2, 2, *sides]), torchscript=())


def convolutions(rng):
    for rank, padding in itertools.product([1, 2, 3], ["same", "same", "valid", None, None]):
        groups = rng.pick([1, 2, 4])
        options = arguments(
            stride=None if padding == "same" else rng.ints(rank, 1, 3),
            padding=padding or rng.ints(rank, 0, 3),
            dilation=rng.ints(rank, 1, 2),
            groups=groups,
        )
        w = weights(rng, [4, 4 // groups, *rng.ints(rank, 1, 4 if rank < 3 else 2)])
        x = rng.tensor([1, 4, *(rng.shape(rank, 7, 9) if rank < 3 else [3, 4, 5])])
        yield program(f"F.conv{rank}d(x, w, b, {options})", x=x, w=w, b=weights(rng, [4]))
    yield program("F.conv1d(x, w)", "no bias", x=rng.tensor([1, 2, 5]), w=weights(rng, [3, 2, 2]))
    x, w = rng.tensor([1, 2, 5, 6]), weights(rng, [3, 2, 3, 3])
    for mode in ["constant", "reflect", "replicate", "circular"]:
        yield program(f"F.conv2d(F.pad(x, (0, 1, 2, 1), '{mode}'), w, stride=2)", x=x, w=w)
    yield program("F.conv2d(F.pad(x, (-1, 1, 2, -1)), w)", x=x, w=w)


def transposed_convolutions(rng):
    for rank in [1, 2, 3] * 4:
        groups, stride = rng.pick([1, 2]), rng.ints(rank, 1, 3)
        options = arguments(
            stride=stride,
            padding=rng.ints(rank, 0, 1),
            output_padding=[rng.int(0, step - 1) for step in stride],
            dilation=rng.ints(rank, 1, 2),
            groups=groups,
        )
        x = rng.tensor([1, 2, *rng.shape(rank, 3, 4 if rank < 3 else 3)])
        w, b = weights(rng, [2, 2, *rng.ints(rank, 1, 3)]), weights(rng, [2 * groups])
        yield program(f"F.conv_transpose{rank}d(x, w, b, {options})", x=x, w=w, b=b)
    x, w = rng.tensor([1, 2, 6]), weights(rng, [2, 1, 2])
    yield program("F.conv_transpose1d(x, w, stride=2, padding=3)", x=x, w=w)
    yield program("F.conv_transpose1d(x, w, output_padding=2, dilation=3)", x=x, w=w)


def patches(rng):
    yield program("F.unfold(x, (2, 3), (2, 1), 1, 2)", x=rng.tensor([1, 2, 5, 6]))
    yield program("F.fold(x, (4, 5), 2, padding=1, stride=2)", x=rng.tensor([1, 8, 9]))
    yield program("x.unfold(1, 3, 2)", x=rng.tensor([2, 8]))


def dynamic_shapes(rng):
    x = [rng.tensor([batch, 2, *sides]) for batch, *sides in [(2, 8, 9), (1, 5, 6), (3, 7, 4)]]
    for expression in [
        "F.max_pool2d(x, 3, 2, ceil_mode=True)",
        "F.avg_pool2d(x, 2, ceil_mode=True)",
        "F.adaptive_avg_pool2d(x, 1)",
        "F.conv2d(x, w, padding='same')",
        "F.conv_transpose2d(x, w, stride=2, padding=1, output_padding=1)",
    ]:
        yield program(expression, "dynamic", x=x, w=weights(rng, [2, 2, 2, 3]))
