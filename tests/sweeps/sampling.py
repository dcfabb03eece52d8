"""GridSample, AffineGrid, DeformConv, Col2Im and the operators of detectors, sample by sample."""

import itertools
import math

import numpy as np
from sweep import case, element_types, f32, i64, opsets


def _cubic(d, a=-0.75):
    return ((a + 2) * d - a - 3) * d * d + 1 if d <= 1 else a * (((d - 5) * d + 8) * d - 4)


def _linear_taps(x):
    first = math.floor(x)
    return [(first, first + 1 - x), (first + 1, x - first)]


def _sample(image, taps_by_axis):
    """The channels of [C, spatial...] at one point. What lies outside is 0."""
    total = np.zeros(len(image))
    for taps in itertools.product(*taps_by_axis):
        places, weights = zip(*taps, strict=True)
        if all(0 <= place < n for place, n in zip(places, image.shape[1:], strict=True)):
            total += math.prod(weights) * image[(slice(None), *places)].astype(np.float64)
    return total


def _grid_taps(normalized, length, mode, padding, aligns):
    low, high = (0, length - 1) if aligns else (-0.5, length - 0.5)
    x = low + (normalized + 1) / 2 * (high - low)

    def padded(place):
        while padding == "reflection" and low < high and not low <= place <= high:
            place = 2 * (low if place < low else high) - place
        return place if padding == "zeros" else min(max(place, 0), length - 1)

    if mode == "nearest":
        return [(round(padded(x)), 1)]
    if mode == "linear":
        return _linear_taps(padded(x))
    places = range(math.floor(x) - 1, math.floor(x) + 3)
    return [(round(padded(place)), _cubic(abs(place - x))) for place in places]


def _grid_sample(rng, opset, element_type, mode, padding, aligns):
    rank = 2 if opset < 20 else rng.pick([1, 2, 2, 3])
    x = rng.tensor([*rng.shape(2, 1, 2), *rng.shape(rank, 1, 6)], element_type)
    grid_type = element_type if element_type in ("float16", "float64") else "float32"
    grid = rng.tensor([len(x), *rng.shape(rank, 1, 4), rank], grid_type, -2.5, 2.5)
    y = np.zeros([*x.shape[:2], *grid.shape[1:-1]])
    for image, *point in np.ndindex(grid.shape[:-1]):
        axes = zip(grid[(image, *point)][::-1].tolist(), x.shape[2:], strict=True)
        taps = [_grid_taps(*axis, mode, padding, aligns) for axis in axes]
        y[(image, slice(None), *point)] = _sample(x[image], taps)
    name = f"bi{mode}" if opset < 20 and mode != "nearest" else mode
    attrs = {"mode": name, "padding_mode": padding, "align_corners": aligns}
    return case("GridSample", opset, [x, grid], attrs, expected=y)


def grid_sample(rng):
    settings = [["nearest", "linear", "cubic"], ["zeros", "border", "reflection"], [0, 1]]
    for opset in opsets("GridSample"):
        for setting in itertools.product(*settings):
            yield _grid_sample(rng, opset, "float32", *setting)
    for element_type in ("float16", "float64") * 3:
        yield _grid_sample(rng, 22, element_type, *map(rng.pick, settings))
    for element_type in ("uint8", "int32", "bool"):
        yield _grid_sample(rng, 22, element_type, "nearest", "zeros", 0)


def affine_grid(rng):
    for element_type in element_types("AffineGrid", 20, "T1") * 2 + ["float32"] * 8:
        rank, aligns = rng.int(2, 3), rng.int(0, 1)
        size = [*rng.shape(2, 1, 3), *rng.shape(rank, 2 if aligns else 1, 5)]
        theta = rng.tensor([size[0], rank, rank + 1], element_type)
        lines = [np.linspace(-1, 1, n) * (1 if aligns else 1 - 1 / n) for n in size[2:]]
        points = np.stack([*np.meshgrid(*lines, indexing="ij")[::-1], np.ones(size[2:])], -1)
        y = np.einsum("nij,...j->n...i", theta.astype(np.float64), points)
        yield case("AffineGrid", 20, [theta, i64(size)], {"align_corners": aligns}, expected=y)


def _window(rng, rank, most_outputs):
    """Attributes, the dimensions of kernel, input and output, and where each tap reads."""
    kernel, strides, dilations = (i64(rng.shape(rank, 1, most)) for most in (3, 2, 2))
    pads = i64(rng.ints(2 * rank, 0, 1))
    extent = (kernel - 1) * dilations + 1
    dims = extent + rng.ints(rank, 0, most_outputs)
    outputs = (dims + pads[:rank] + pads[rank:] - extent) // strides + 1
    attrs = {"strides": strides, "dilations": dilations, "pads": pads}
    return (
        attrs,
        kernel,
        dims,
        outputs,
        lambda at, tap: strides * at + dilations * tap - pads[:rank],
    )


def col2im(rng):
    for element_type in ["float32"] * 12 + [
        "float64",
        "float16",
        "int32",
        "int64",
        "uint8",
        "complex64",
        "complex128",
    ]:
        attrs, block, dims, blocks, place_of = _window(rng, rng.pick([1, 2, 2, 3]), 2)
        limits = (0, 9) if element_type in ("float16", "int32", "uint8") else ()
        x = rng.tensor([*rng.shape(2, 1, 2), *block, *blocks], element_type, *limits)
        y = np.zeros([*x.shape[:2], *dims], np.float64 if "float" in element_type else x.dtype)
        for tap, at in itertools.product(np.ndindex(*block), np.ndindex(*blocks)):
            place = place_of(at, tap)
            if ((place >= 0) & (place < dims)).all():
                y[(..., *place)] += x[(..., *tap, *at)]
        inputs = [x.reshape(len(x), -1, blocks.prod()), dims, block]
        is_faulty = len(dims) != 2 and max(attrs["dilations"]) > 1
        fault = "it dilates rightly only in two dimensions" if is_faulty else None
        yield case("Col2Im", 18, inputs, attrs, expected=y, onnxruntime_fault=fault)


def deform_conv(rng):
    shapes = [(rank, 2) for rank in [2] * 8 + [1, 1]] + [(3, 0), (1, 400)]
    for (rank, most_outputs), element_type in zip(
        shapes, itertools.cycle(["float32"] * 5 + ["float64"])
    ):
        attrs, kernel, dims, outputs, place_of = _window(rng, rank, most_outputs)
        batch, groups, offset_groups = rng.shape(3, 1, 2)
        channels, filters = 2 * rng.int(1, 2), groups * rng.int(1, 3)
        x = rng.tensor([batch, channels, *dims], element_type)
        w = rng.tensor([filters, channels // groups, *kernel], element_type)
        offsets = rng.tensor([batch, offset_groups, *kernel, rank, *outputs], element_type)
        mask = rng.tensor([batch, offset_groups, *kernel, *outputs], element_type)
        bias, has_mask = rng.tensor([filters], element_type) if rng.chance() else None, rng.chance()
        columns = np.zeros([batch, offset_groups, channels // offset_groups, *kernel, *outputs])
        for n, group, *rest in np.ndindex(mask.shape):
            tap, at = rest[:rank], rest[rank:]
            point = place_of(at, tap) + offsets[(n, group, *tap, slice(None), *at)]
            image = np.split(x[n], offset_groups)[group]
            factor = mask[(n, group, *rest)] if has_mask else 1
            columns[(n, group, slice(None), *rest)] = factor * _sample(
                image, map(_linear_taps, point)
            )
        y = w.reshape(groups, filters // groups, -1) @ columns.reshape(batch, groups, w[0].size, -1)
        y = y.reshape(batch, filters, -1) + (0 if bias is None else bias[:, None])
        offsets, mask, y = (each.reshape(batch, -1, *outputs) for each in (offsets, mask, y))
        attrs |= {"group": groups, "offset_group": offset_groups}
        inputs = [x, w, offsets, bias, mask if has_mask else None]
        yield case("DeformConv", rng.pick(opsets("DeformConv")), inputs, attrs, expected=y)


def _regions(rng, count, most):
    """Corners at eighths, so that no rounding decides how a region is cut."""
    firsts = rng.tensor([count, 2], "int64", -12, 8 * most) / 8
    return np.hstack([firsts, firsts + rng.tensor([count, 2], "int64", 1, 6 * most) / 8])


def _aligned_taps(start, step, count, length):
    places = [start + (i + 0.5) * step / count for i in range(count)]
    return [_linear_taps(min(max(x, 0), length - 1)) if -1 <= x <= length else [] for x in places]


def roi_align(rng):
    for opset in opsets("RoiAlign"):
        for element_type in element_types("RoiAlign", opset, "T1") + ["float32"] * 6:
            x = rng.tensor([2, rng.pick([1, 3, 9]), *rng.shape(2, 1, 9)], element_type)
            regions = _regions(rng, rng.int(0, 3), 8).astype(x.dtype)
            images = rng.tensor([len(regions)], "int64", 0, 1)
            bins, ratio, scale = rng.shape(2, 1, 3), rng.int(0, 2), rng.pick([0.5, 1])
            is_half_pixel, mode = opset >= 16 and rng.chance(), rng.pick(["avg", "avg", "max"])
            y = np.zeros([len(regions), x.shape[1], *bins])
            for region, *cell in np.ndindex(len(regions), *bins):
                corners = regions[region].astype(np.float64)[::-1] * scale - is_half_pixel / 2
                spans = np.maximum(corners[:2] - corners[2:], 0 if is_half_pixel else 1)
                axes = [
                    _aligned_taps(first + i * step, step, ratio or math.ceil(step), length)
                    for first, i, step, length in zip(
                        corners[2:], cell, spans / bins, x.shape[2:], strict=True
                    )
                ]
                samples = list(itertools.product(*axes))
                if mode == "max":  # of the weighted pixels, and not of the samples
                    samples = [[[a], [b]] for s in samples for a, b in itertools.product(*s)] + [
                        s for s in samples if not all(s)
                    ]
                values = [_sample(x[images[region]], taps) for taps in samples] or [0]
                y[(region, slice(None), *cell)] = (np.max if mode == "max" else np.mean)(values, 0)
            attrs = {"output_height": bins[0], "output_width": bins[1], "mode": mode}
            attrs |= {"sampling_ratio": ratio, "spatial_scale": scale}
            if opset >= 16 and not is_half_pixel:
                attrs["coordinate_transformation_mode"] = "output_half_pixel"
            yield case("RoiAlign", opset, [x, regions, images], attrs, expected=y)


def roi_align_far_past_the_input(rng):
    for mode, ratio in itertools.product(["avg", "max"], [0, 30]):
        x = rng.tensor([1, 2, 3, 4])
        regions = np.hstack(
            [rng.tensor([2, 2], "int64", -200, 0), rng.tensor([2, 2], "int64", 0, 200)]
        )
        attrs = {"mode": mode, "sampling_ratio": ratio, "output_height": 2}
        yield case("RoiAlign", 16, [x, f32(regions / 8), i64([0, 0])], attrs)


def max_roi_pool(rng):
    for opset in opsets("MaxRoiPool"):
        for element_type in element_types("MaxRoiPool", opset) + ["float32"] * 4:
            x = rng.tensor([2, 2, *rng.shape(2, 4, 9)], element_type)
            regions = np.hstack([rng.tensor([3, 1], "int64", 0, 1), _regions(rng, 3, 8)]).astype(
                x.dtype
            )
            bins, scale = [rng.pick([1, 2, 4]) for _ in range(2)], rng.pick([0.5, 1])
            y = np.zeros([3, 2, *bins])
            for region, *cell in np.ndindex(3, *bins):
                corners = regions[region].astype(np.float64)[:0:-1] * scale
                corners = np.trunc(corners + np.copysign(0.5, corners))
                steps = (corners[:2] - corners[2:] + 1) / bins
                begins = (corners[2:] + np.floor(steps * cell)).clip(0).astype(int)
                ends = (corners[2:] + np.ceil(steps * cell + steps)).clip(0).astype(int)
                pixels = x[(int(regions[region, 0]), slice(None), *map(slice, begins, ends))]
                y[(region, slice(None), *cell)] = pixels.max((1, 2)) if pixels.size else 0
            attrs = {"pooled_shape": bins, "spatial_scale": scale}
            yield case("MaxRoiPool", opset, [x, regions], attrs, expected=y)


def _overlap(a, b):
    shared = (np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2])).clip(0).prod()
    return shared / ((a[2:] - a[:2]).prod() + (b[2:] - b[:2]).prod() - shared)


def non_max_suppression(rng):
    for opset in opsets("NonMaxSuppression") * 15:
        batch, classes, count = rng.int(1, 2), rng.int(1, 3), rng.pick([0, 1, 7, 40])
        corners = _regions(rng, batch * count, 4).reshape(batch, count, 4)
        scores = f32(rng.tensor([batch, classes, count], "int64", -4, 16) / 16)
        most = rng.pick([None, 0, 1, 3, 3, 2**32, 2**63 - 1, 2**63 - 1])
        threshold, least = rng.pick([None, 0.125, 0.25, 0.5, 1]), rng.pick([None, 0, 0.5])
        selected = []
        for image, kind in np.ndindex(batch, classes):
            kept, boxes = [], corners[image]
            for i in np.argsort(-scores[image, kind], kind="stable"):
                is_candidate = least is None or scores[image, kind, i] > least
                if is_candidate and all(
                    _overlap(boxes[i], boxes[j]) <= (threshold or 0) for j in kept
                ):
                    kept.append(i)
            selected += [[image, kind, i] for i in kept[: most or 0]]
        low, high, has_centres = corners[..., :2], corners[..., 2:], rng.int(0, 1)
        pair = (
            [(low + high) / 2, high - low] if has_centres else rng.pick([[low, high], [high, low]])
        )
        inputs = [f32(np.concatenate(pair, -1)), scores, None if most is None else i64([most])]
        inputs += [None if each is None else f32([each]) for each in (threshold, least)]
        expected = i64(selected).reshape(-1, 3)
        yield case(
            "NonMaxSuppression", opset, inputs, {"center_point_box": has_centres}, expected=expected
        )
