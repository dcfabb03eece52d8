"""Pad and CenterCropPad, against numpy."""

import numpy as np
from _movement import any_shape, forms, some_axes, spelled, zeros
from sweep import case, i64, in_one_session


def _cropped(places, before, after):
    return places[max(-before, 0) : len(places) + min(after, 0)]


def _padded(x, pads, mode, value):
    """`pads` has the two widths of each axis that is named."""
    for axis, (before, after) in pads.items():
        places = np.arange(x.shape[axis])
        widths = max(before, 0), max(after, 0)
        if mode == "reflect":
            x = x.take(_cropped(np.pad(places, widths, mode), before, after), axis)
            continue
        if mode == "constant":
            filler = np.broadcast_to(value, (*x.shape[:axis], 1, *x.shape[axis + 1 :]))
            x = np.concatenate([x, filler], axis)
        options = {"constant_values": -1} if mode == "constant" else {}
        x = x.take(np.pad(_cropped(places, before, after), widths, mode, **options), axis)
    return x


def _widths(rng, length, mode):
    if length == 0 and mode != "constant":
        return 0, 0
    crop = max(length - 1, 0) // 2
    return tuple(rng.pick([0, 1, rng.int(-crop, 3), rng.int(0, 7)]) for _ in range(2))


def pad(rng):
    for opset, element_type in forms("Pad", extra=10):
        x = rng.tensor(any_shape(rng, 1, 3), element_type)
        mode = rng.pick(["constant", "constant", "reflect", "edge"] + ["wrap"] * (opset >= 19))
        has_axes = opset >= 18 and rng.chance()
        axes = some_axes(rng, x.ndim) if has_axes else range(x.ndim)
        pads = {axis: _widths(rng, x.shape[axis], mode) for axis in axes}
        listed = i64(list(pads.values())).T.ravel()
        has_value = rng.chance() or element_type == "float8e8m0"
        value = rng.tensor([], element_type) if has_value else zeros([], x)
        inputs, attrs = [x], {"mode": mode}
        if opset < 11:
            value = value.astype(np.float32).astype(x.dtype)
            attrs["paddings" if opset == 1 else "pads"] = listed
            attrs["value"] = float(value) if has_value else None
        else:
            inputs += [listed, value if has_value else None]
            inputs += [np.int32(spelled(rng, axes, x.ndim))] if has_axes else []
        yield case("Pad", opset, inputs, attrs, expected=_padded(x, pads, mode, value))


def changing_pads_and_values(rng):
    x = rng.tensor([3, 9])
    runs = []
    for before, after in [(1, 2), (2, 1), (2, 1), (0, 0), (-1, 1)]:
        value = rng.tensor([])
        y = _padded(x, {1: (before, after)}, "constant", value)
        runs.append(case("Pad", 13, [x, i64([0, before, 0, after]), value], expected=y))
    yield in_one_session(*runs)


def center_crop_pad(rng):
    for opset, element_type in forms("CenterCropPad", extra=20):
        x = rng.tensor(any_shape(rng, 1), element_type)
        has_axes = rng.chance()
        axes = some_axes(rng, x.ndim) if has_axes else range(x.ndim)
        sizes = rng.ints(len(axes), 1, 7)
        pads = {}
        for axis, size in zip(axes, sizes, strict=True):
            growth = size - x.shape[axis]
            before = growth // 2 if growth > 0 else -(-growth // 2)
            pads[axis] = before, growth - before
        attrs = {"axes": spelled(rng, axes, x.ndim) if has_axes else None}
        y = _padded(x, pads, "constant", zeros([], x))
        yield case("CenterCropPad", opset, [x, i64(sizes)], attrs, expected=y)
