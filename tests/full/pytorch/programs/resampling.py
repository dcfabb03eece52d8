"""Interpolation and sampling on a grid."""

import itertools

import torchvision
from program import arguments, program
from sweep import f32

LINEAR = {1: "linear", 2: "bilinear", 3: "trilinear"}
SCALES = [0.3, 0.5, 0.6, 0.7, 1 / 3, 1.1, 1.5, 1.7, 2.0, 2.5]
LONGEST_SIDE = {1: 17, 2: 10, 3: 6}


def _modes(rank):
    smooth = [LINEAR[rank], "bicubic"] if rank == 2 else [LINEAR[rank]]
    yield from itertools.product(smooth, [False, True])
    yield from [("nearest", None), ("nearest-exact", None)]


def _interpolate(x, about="", **options):
    is_dynamo_only = options["mode"] == "nearest-exact" or options.get("antialias")
    exporters = {"torchscript": ()} if is_dynamo_only else {}
    return program(f"F.interpolate(x, {arguments(**options)})", about, x=x, **exporters)


def scales_whose_product_is_not_whole(rng):
    for mode, corners in _modes(2):
        x = rng.tensor([1, 1, 7, 5])
        yield _interpolate(x, scale_factor=0.5, mode=mode, align_corners=corners)
        yield _interpolate(x[..., :3, :3], scale_factor=1.5, mode=mode, align_corners=corners)
    x = rng.tensor([1, 2, 15, 15])
    yield _interpolate(x, scale_factor=0.5, mode="bilinear", align_corners=True)


def scales(rng):
    for rank, recompute in itertools.product([1, 2, 3], [None, None, True]):
        for mode, corners in _modes(rank):
            x = rng.tensor([1, 2, *rng.shape(rank, 4, LONGEST_SIDE[rank])])
            yield _interpolate(
                x,
                scale_factor=tuple(rng.pick(SCALES) for _ in range(rank)),
                mode=mode,
                align_corners=corners,
                recompute_scale_factor=recompute,
            )


def sizes(rng):
    for rank in [1, 2, 2, 3]:
        for mode, corners in _modes(rank):
            x = rng.tensor([1, 2, *rng.shape(rank, 1, LONGEST_SIDE[rank])])
            size = rng.shape(rank, 2, LONGEST_SIDE[rank])
            yield _interpolate(x, size=size, mode=mode, align_corners=corners)


def edges(rng):
    for mode, corners in _modes(2):
        options = {"mode": mode, "align_corners": corners}
        yield _interpolate(rng.tensor([1, 1, 4, 5]), "to one row", size=[1, 3], **options)
        yield _interpolate(rng.tensor([1, 1, 3, 7]), "to one row", scale_factor=0.5, **options)
        yield _interpolate(rng.tensor([1, 1, 4, 5]), "same size", scale_factor=1.1, **options)
        x = rng.tensor([1, 1, 4, 3])
        yield _interpolate(x, "same height", scale_factor=(1.2, 2.0), **options)
    yield _interpolate(rng.tensor([1, 1, 5, 64]), "wide", scale_factor=(1.1, 2.0), mode="nearest")
    for mode, corners in _modes(1):
        options = {"mode": mode, "align_corners": corners}
        # In float32, 0.7 is a little less, and 1/3 a little more.
        yield _interpolate(rng.tensor([1, 1, 10]), scale_factor=0.7, **options)
        yield _interpolate(rng.tensor([1, 1, 9]), scale_factor=1 / 3, **options)
        # In float64, this product falls short of a whole number.
        yield _interpolate(rng.tensor([1, 1, 98]), scale_factor=1 / 49, **options)
    # At these sizes, a source's place is whole or very near it.
    for length, size in [(14, 46), (26, 22), (20, 6), (6, 74), (2, 82)]:
        for mode in ["nearest", "nearest-exact"]:
            yield _interpolate(rng.tensor([1, 1, length]), size=[size], mode=mode)
    yield _interpolate(rng.tensor([1, 1, 6, 8]), size=[3, 2], mode="area")
    yield _interpolate(rng.tensor([1, 1, 3, 4], "uint8"), scale_factor=1.5, mode="nearest")


def antialias(rng):
    for mode, corners in itertools.product(["bilinear", "bicubic"], [False, True]):
        for target in [{"size": [4, 3]}, {"size": [13, 5]}, {"scale_factor": 0.4}]:
            x = rng.tensor([1, 2, 9, 11])
            yield _interpolate(x, **target, mode=mode, align_corners=corners, antialias=True)


def dynamic_shapes(rng):
    x = [rng.tensor([1, 2, *sides]) for sides in [(6, 8), (7, 5), (9, 11)]]
    for mode, corners in _modes(2):
        yield _interpolate(x, "dynamic", scale_factor=1.5, mode=mode, align_corners=corners)
    like = "F.interpolate(x[..., ::2, ::2], x.shape[2:], mode='bilinear') + x"
    yield program(like, "dynamic", x=x)


def grid_sample(rng):
    paddings = ["zeros", "border", "reflection"]
    for rank, modes in [(2, ["bilinear", "nearest", "bicubic"]), (3, ["bilinear"])]:
        for mode, padding, corners in itertools.product(modes, paddings, [False, True]):
            x = rng.tensor([1, 2, *rng.shape(rank, 2, 5)])
            grid = rng.tensor([1, *[3] * rank, rank], low=-2.5, high=2.5)
            # These fall on the edges, and halfway between pixels.
            grid[0, 0] = grid[0, 0].round().clip(-1, 1)
            options = arguments(mode=mode, padding_mode=padding, align_corners=corners)
            dynamo = (18, 20) if rank == 2 else (20,)
            yield program(f"F.grid_sample(x, grid, {options})", x=x, grid=grid, dynamo=dynamo)
    for corners in [False, True]:
        grid = f"F.affine_grid(theta, [2, 1, 3, 4], align_corners={corners})"
        yield program(grid, theta=rng.tensor([2, 2, 3]), dynamo=(20,))


def regions(rng):
    x = rng.tensor([2, 1, 6, 7])
    # An ordinary box, one that is smaller than a pixel, and one that leaves the picture.
    boxes = f32([[0, 1, 2, 9, 8], [1, 4.2, 4.2, 4.6, 4.9], [1, -3, 6, 17, 15]])
    for aligned, samples in itertools.product([False, True], [-1, 2]):
        call = f"roi_align(x, boxes, (2, 3), 0.5, {samples}, aligned={aligned})"
        operator = {"roi_align": torchvision.ops.roi_align}
        yield program(call, x=x, boxes=boxes, **operator, torchscript=(11, 16, 20))
