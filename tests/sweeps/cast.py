"""Cast, CastLike and BitCast between all pairs of types."""

import numpy as np
from _operands import LENGTHS, any_shape, edgy, is_float
from sweep import EXACT, case, dtype, element_types, opsets

from onnx import TensorProto, helper

WIDE_TYPES = [each for each in element_types("Cast", 13, "T1") if each != "string"]
NARROW_TYPES = [
    each for each in element_types("Cast", 25, "T1") if each not in [*WIDE_TYPES, "string"]
]


def _code(element_type):
    return helper.np_dtype_to_tensor_dtype(dtype(element_type))


def _cast(rng, opset, x, to, attrs=None, **options):
    if opset >= 15 and rng.chance(0.3):
        like = rng.tensor([rng.int(0, 2)], to)
        return case("CastLike", opset, [x, like], attrs, tolerance=EXACT, **options)
    attrs = {"to": _code(to), **(attrs or {})}
    return case("Cast", opset, [x], attrs, tolerance=EXACT, **options)


def _defined_for(rng, shape, source, target):
    """The cast of a float that the integer type cannot hold is undefined."""
    if is_float(source) and "int" in target:
        limits = np.iinfo(dtype(target))
        return rng.tensor(shape, source, max(limits.min, -6e4) * 0.9, min(limits.max, 6e4) * 0.9)
    return edgy(rng, shape, source)


def all_pairs_of_wide_types(rng):
    for source in WIDE_TYPES:
        for target in WIDE_TYPES:
            x = _defined_for(rng, [rng.pick(LENGTHS[4:-1])], source, target)
            yield _cast(rng, rng.pick([13, 19, 28]), x, target, expected=x.astype(dtype(target)))


def every_opset(rng):
    for opset in opsets("Cast")[1:]:
        x = rng.tensor(any_shape(rng), "float32", -99, 99)
        yield _cast(rng, opset, x, "int32", expected=x.astype(np.int32))


def floats_round_to_the_nearest_even_half(rng):
    for target, last_finite in (("float16", 0x7BFF), ("bfloat16", 0x7F7F)):
        codes = np.array([0, 1, 0x3FF, 0x400, last_finite - 1, *rng.ints(200, 0, last_finite - 1)])
        below, above = ((codes + i).astype(np.uint16).view(dtype(target)) for i in (0, 1))
        ties = ((below.astype(np.float64) + above.astype(np.float64)) / 2).astype(np.float32)
        ends = np.float32([65519, 65520, 3.4e38])
        x = np.concatenate([ties, np.nextafter(ties, 0), -np.nextafter(ties, np.inf), ends])
        yield _cast(rng, 21, x, target, expected=x.astype(dtype(target)))
        yield _cast(rng, 21, below, "float32", expected=below.astype(np.float32))


def long_floats_become_long_integers(rng):
    for source in ("float32", "float64"):
        for target, low, high in (
            ("int64", -9e18, 9e18),
            ("uint64", 0, 1.8e19),
            ("uint32", 0, 4e9),
        ):
            x = rng.tensor([30], source, low, high)
            yield _cast(rng, 21, x, target, expected=x.astype(target))


def narrow_types(rng):
    for narrow in NARROW_TYPES:
        for other in ("float32", "float16", "float64", "int32"):
            x = rng.tensor(any_shape(rng), narrow)
            if narrow == "float8e8m0":
                x = rng.tensor(x.shape, "uint8", 120, 134).view(x.dtype)
            yield _cast(rng, 25, x, other, expected=x.astype(np.float32).astype(other))
        if not is_float(narrow):
            x = rng.tensor([21], "int32")
            yield _cast(rng, 25, x, narrow, expected=x.astype(np.int8).astype(dtype(narrow)))


def saturation_of_8_bit_floats(rng):
    for target in ("float8e4m3fn", "float8e4m3fnuz", "float8e5m2", "float8e5m2fnuz"):
        for saturate in (None, 0):
            x = rng.with_specials(
                rng.tensor([99]) * np.float32(10) ** rng.tensor([99], low=-6, high=6)
            )
            yield _cast(rng, 25, x, target, {"saturate": saturate})


def integers_to_and_from_strings(rng):
    for element_type in [each for each in WIDE_TYPES if "int" in each]:
        x = edgy(rng, [12], element_type)
        texts = np.array([str(each) for each in x], object)
        yield case("Cast", 21, [x], {"to": TensorProto.STRING}, expected=texts)
        yield _cast(rng, 21, texts, element_type, expected=x)


def floats_from_strings(rng):
    for element_type in ("float16", "float32", "float64"):
        x = edgy(rng, [40], element_type)
        texts = np.array([rng.pick(["{!r}", "{:.17E}"]).format(float(each)) for each in x], object)
        yield _cast(rng, 21, texts, element_type, expected=x)


def bit_casts(rng):
    for source in WIDE_TYPES:
        for target in WIDE_TYPES:
            if target != "bool" and dtype(source).itemsize == dtype(target).itemsize:
                x = rng.tensor(any_shape(rng), source)
                y = x.view(dtype(target))
                yield case("BitCast", 26, [x], {"to": _code(target)}, expected=y, tolerance=EXACT)
