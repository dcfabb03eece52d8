"""Resize and Upsample, against a matrix of weights for each axis, with exact coordinates."""

import math
from fractions import Fraction

import numpy as np
from sweep import ARITHMETIC, case, element_types, f32, i64, in_one_session, opsets

HALF = Fraction(1, 2)
SCALES = [0.25, 0.375, 0.5, 0.75, 1.25, 1.5, 2, 2, 2.5, 3, 4]
COORDINATES = [
    "half_pixel",
    "pytorch_half_pixel",
    "align_corners",
    "asymmetric",
    "tf_crop_and_resize",
]
ROUNDINGS = {
    "round_prefer_floor": lambda x: math.ceil(x - HALF),
    "round_prefer_ceil": lambda x: math.floor(x + HALF),
    "floor": math.floor,
    "ceil": math.ceil,
}


def _coordinate(kind, x, length, size, scale, roi):
    centred = (x + HALF) / scale - HALF
    if kind == "half_pixel":
        return centred
    if kind == "half_pixel_symmetric":
        return centred + HALF * length * (1 - size / (length * scale))
    if kind == "asymmetric":
        return x / scale
    if kind == "tf_half_pixel_for_nn":
        return centred + HALF
    if kind == "tf_crop_and_resize":
        share = Fraction(x, size - 1) if size > 1 else HALF
        return (roi[0] + share * (roi[1] - roi[0])) * (length - 1)
    if size == 1:
        return Fraction(0)
    return centred if kind == "pytorch_half_pixel" else x * Fraction(length - 1, size - 1)


def _weights(attrs, x, length, scale):
    """The share of each input in the output that lies at x."""
    row = np.zeros(length)
    if attrs["mode"] == "nearest":
        row[min(max(ROUNDINGS[attrs["nearest_mode"]](x), 0), length - 1)] = 1
        return row
    stretch = max(float(1 / scale), 1) if attrs.get("antialias") else 1
    places = np.arange(math.floor(x - 2 * stretch), math.ceil(x + 2 * stretch) + 1)
    d = np.abs(places - float(x)) / stretch
    a = attrs.get("cubic_coeff_a", -0.75)
    near, far = (a + 2) * d**3 - (a + 3) * d**2 + 1, a * (d**3 - 5 * d**2 + 8 * d - 4)
    cubic = np.select([d <= 1, d < 2], [near, far])
    weights = cubic if attrs["mode"] == "cubic" else np.maximum(1 - d, 0)
    if attrs.get("exclude_outside"):
        weights *= (places >= 0) & (places < length)
    np.add.at(row, places.clip(0, length - 1), weights)
    return row / (row.sum() or 1)


def _resize(x, attrs, plans):
    """`plans` has a size, a scale and a region for each axis that is named."""
    kind = attrs["coordinate_transformation_mode"]
    y = x if attrs["mode"] == "nearest" else x.astype(np.float64)
    outside = np.zeros(x.shape, bool)
    for axis, (size, scale, roi) in plans.items():
        length = x.shape[axis]
        if (scale == 1 or (size == length and _copies(x, attrs, plans))) and roi == (0, 1):
            continue
        places = [_coordinate(kind, i, length, size, scale, roi) for i in range(size)]
        rules = attrs
        if attrs["nearest_mode"] is None:
            rules = attrs | {"nearest_mode": "ceil" if scale < 1 else "floor"}
        matrix = np.array([_weights(rules, at, length, scale) for at in places]).reshape(
            size, length
        )
        if attrs["mode"] == "nearest":
            y = y.take(matrix.argmax(1), axis)
        else:
            y = np.moveaxis(np.tensordot(matrix, y, (1, axis)), 0, axis)
        misses = [kind == "tf_crop_and_resize" and not 0 <= at <= length - 1 for at in places]
        misses = np.array(misses, bool).reshape([-1 if i == axis else 1 for i in range(x.ndim)])
        outside = outside.any(axis, keepdims=True) | misses
    if outside.any():
        y = np.where(outside, attrs["extrapolation_value"], y)
    if x.dtype.kind in "iu" and attrs["mode"] != "nearest":
        y = np.rint(y).clip(np.iinfo(x.dtype).min, np.iinfo(x.dtype).max)
    return y


def _attributes(rng, opset, mode):
    added = {11: ["tf_half_pixel_for_nn"], 19: ["half_pixel_symmetric"] * 2}.get(opset, [])
    attrs = {
        "mode": mode,
        "coordinate_transformation_mode": rng.pick(COORDINATES + added),
        "nearest_mode": rng.pick(list(ROUNDINGS)),
        "extrapolation_value": rng.int(0, 9),
    }
    if mode == "cubic":
        attrs |= {"cubic_coeff_a": rng.pick([-0.5, -0.75]), "exclude_outside": rng.int(0, 1)}
    if opset >= 18 and mode != "nearest" and rng.chance(0.4):
        attrs |= {"antialias": 1, "exclude_outside": rng.int(0, 1)}
    return attrs


def _changed_axes(rng, rank):
    usual = [[2, 3], [2, 3], [1, 2]] if rank == 4 else [list(range(rank))[-2:]]
    return rng.pick([*usual, [axis for axis in range(rank) if rng.chance(0.6)] or [0]])


def _copies(x, attrs, plans):
    """Whether a scale is ignored along an axis that keeps its length."""
    if (
        attrs["mode"] == "cubic"
        and not attrs.get("antialias")
        or "keep_aspect_ratio_policy" in attrs
    ):
        return False
    if attrs["mode"] != "nearest" and attrs["coordinate_transformation_mode"] != "asymmetric":
        return True
    return all(size == x.shape[axis] for axis, (size, _, _) in plans.items())


def _case(rng, opset, x, attrs, changed, by_sizes):
    rank = x.ndim
    named = list(range(rank))
    if opset >= 18 and rng.chance(0.4):
        named = rng.np.permutation(changed).tolist()
        attrs = attrs | {"axes": [axis - rank * rng.int(0, 1) for axis in named]}
    lengths = [x.shape[axis] for axis in named]
    if by_sizes:
        given = [rng.int(1, 2 * x.shape[i] + 2) if i in changed else x.shape[i] for i in named]
        scales = [Fraction(size, length) for size, length in zip(given, lengths, strict=True)]
        if "axes" in attrs and rng.chance(0.6):
            policy, choose = rng.pick([("not_larger", min), ("not_smaller", max)])
            attrs["keep_aspect_ratio_policy"] = policy
            scales = [choose(scales)] * len(named)
    else:
        given = [rng.pick(SCALES) if axis in changed else 1 for axis in named]
        scales = [Fraction(scale) for scale in given]
    crops = attrs["coordinate_transformation_mode"] == "tf_crop_and_resize"
    rois = [
        tuple(Fraction(rng.int(-2, 10), 8) for _ in "se") if crops and axis in changed else (0, 1)
        for axis in named
    ]
    plans = {
        axis: (math.floor(length * scale + HALF * by_sizes), scale, roi)
        for axis, length, scale, roi in zip(named, lengths, scales, rois, strict=True)
    }
    absent = f32([]) if opset == 11 else None
    roi = f32(rois).T.ravel() if crops else absent
    inputs = [x, roi, absent, i64(given)] if by_sizes else [x, roi, f32(given)]
    return case("Resize", opset, inputs, attrs, **_outcome(x, attrs, plans))


def _outcome(x, attrs, plans):
    # A tie between two integers falls either way, by the last bit of a weight.
    tolerance = None if attrs["mode"] == "nearest" else ARITHMETIC | {"steps": 1}
    return {
        "expected": _resize(x, attrs, plans).astype(x.dtype),
        "tolerance": tolerance,
        "onnxruntime_fault": _onnxruntime_fault(x, attrs, plans),
    }


def _onnxruntime_fault(x, attrs, plans):
    if "keep_aspect_ratio_policy" in attrs and min(attrs["axes"]) < 0:
        return "its keep_aspect_ratio_policy misses negative axes"
    for axis, (size, scale, roi) in plans.items():
        if size == x.shape[axis] and (scale != 1 or roi != (0, 1)):
            return "it copies axes that keep their length only if all do, and whatever the roi"
    return None


def _input(rng, element_type):
    rank = rng.pick([1, 2, 3, 4, 4, 4, 4, 5])
    shape = rng.shape(rank, 1, [0, 30, 14, 8, 6, 3][rank])
    limits = (0, 10**9) if element_type in ("int64", "uint64") else ()
    return rng.tensor(shape, element_type, *limits)


def every_attribute(rng):
    for opset in opsets("Resize")[1:]:
        for mode in ["nearest", "linear", "cubic"] * 40:
            x = _input(rng, "float32")
            attrs = _attributes(rng, opset, mode)
            yield _case(rng, opset, x, attrs, _changed_axes(rng, x.ndim), rng.chance())


def every_element_type(rng):
    for element_type in element_types("Resize", 19, "T1") + ["uint8"] * 5:
        is_number = element_type not in ("bool", "string", "complex64", "complex128")
        for mode in ["nearest", "linear", "cubic"] if is_number else ["nearest"]:
            x = _input(rng, element_type)
            attrs = _attributes(rng, 19, mode)
            if not is_number:
                attrs["coordinate_transformation_mode"] = "half_pixel"
            yield _case(rng, 19, x, attrs, _changed_axes(rng, x.ndim), rng.chance())


def old_forms(rng):
    for operator, opset in [("Upsample", 1), ("Upsample", 7), ("Upsample", 9), ("Resize", 10)]:
        for mode in ["nearest", "linear"] * 8:
            x = rng.tensor(rng.shape(4, 1, 7))
            allowed = [scale for scale in SCALES if scale >= 1 or operator == "Resize"]
            scales = [1, 1, rng.pick(allowed), rng.pick(allowed)]
            plans = {
                axis: (math.floor(x.shape[axis] * scale), Fraction(scale), (0, 1))
                for axis, scale in enumerate(scales)
            }
            attrs = {"mode": "bilinear" if (opset, mode) == (1, "linear") else mode}
            attrs |= {
                1: {"height_scale": scales[2], "width_scale": scales[3]},
                7: {"scales": scales},
            }.get(opset, {})
            meaning = {
                "mode": mode,
                "coordinate_transformation_mode": "asymmetric",
                "nearest_mode": None,
            }
            inputs = [x, f32(scales)] if opset >= 9 else [x]
            yield case(operator, opset, inputs, attrs, **_outcome(x, meaning, plans))


def doubled_rows_under_at_and_over_a_vector(rng):
    for width in (3, 4, 5, 8, 19):
        x = rng.tensor([1, 2, 3, width])
        y = x.repeat(2, 2).repeat(2, 3)
        yield case("Resize", 13, [x, None, f32([1, 1, 2, 2])], expected=y)


def changing_shapes_and_sizes(rng):
    for mode in ["nearest", "linear", "cubic"]:
        attrs = _attributes(rng, 13, mode) | {"coordinate_transformation_mode": "half_pixel"}
        first, second = (rng.tensor([1, 2, *rng.shape(2, 3, 9)]) for _ in range(2))
        for by_sizes in (False, True):
            runs = [_case(rng, 13, x, attrs, [2, 3], by_sizes) for x in (first, first, second)]
            yield in_one_session(*runs)
