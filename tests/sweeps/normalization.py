"""The normalizations, against their formulas in float64."""

import numpy as np
from _operands import any_shape, broadcastable, forms, wide
from sweep import case, element_types, f32


def _standardized(x, axes, epsilon, is_centered=True):
    """With the mean and the variance."""
    x, axes = wide(x), tuple(axes)
    mean = x.mean(axes, keepdims=True) if is_centered else 0
    variance = np.square(x - mean).mean(axes, keepdims=True)
    return (x - mean) / np.sqrt(variance + epsilon), mean, variance


def _by_channel(values, rank):
    return wide(values).reshape(values.shape + (1,) * (rank - 1 - values.ndim))


def _picture(rng, element_type, channels=None, least_rank=3):
    shape = [rng.int(1, 3), channels or rng.pick([1, 3, 4, 18])]
    return rng.tensor(shape + rng.shape(rng.int(least_rank - 2, 3), 2, 6), element_type)


def batch_normalization(rng):
    for opset, element_type in [*forms(rng, "BatchNormalization"), (7, "float32"), (15, "float32")]:
        x, epsilon = _picture(rng, element_type, least_rank=2), rng.float(0.001, 0.1)
        attrs = {"epsilon": epsilon, "spatial": rng.int(0, 1) if opset == 7 else None}
        attrs |= {"is_test": 1} if opset < 7 else {}
        attrs |= {"consumed_inputs": [0, 0, 0, 1, 1]} if opset == 1 else {}
        shape = x.shape[1:] if attrs["spatial"] == 0 else x.shape[1:2]
        other_type = rng.pick([element_type, "float32"]) if opset >= 15 else element_type
        operands = [rng.tensor(shape, other_type, 0.1, 2) for _ in range(4)]
        scale, bias, mean, variance = (_by_channel(each, x.ndim) for each in operands)
        y = (wide(x) - mean) / np.sqrt(variance + epsilon) * scale + bias
        yield case("BatchNormalization", opset, [x, *operands], attrs, expected=y)


def batch_normalization_in_training(rng):
    for element_type in element_types("BatchNormalization", 15) + ["float32"] * 3:
        x, momentum = _picture(rng, element_type), rng.float()
        scale, bias, *running = (rng.tensor(x.shape[1:2], element_type, 0.1, 2) for _ in range(4))
        y, *batch = _standardized(x, [0, *range(2, x.ndim)], 1e-5)
        y = y * _by_channel(scale, x.ndim) + _by_channel(bias, x.ndim)
        pairs = zip(running, batch, strict=True)
        updated = [wide(old) * momentum + new.ravel() * (1 - momentum) for old, new in pairs]
        attrs = {"training_mode": 1, "momentum": momentum}
        inputs = [x, scale, bias, *running]
        yield case("BatchNormalization", rng.int(14, 15), inputs, attrs, expected=(y, *updated))


def instance_normalization(rng):
    for opset, element_type in forms(rng, "InstanceNormalization"):
        x, epsilon = _picture(rng, element_type), rng.float(0.001, 0.1)
        scale, bias = (rng.tensor(x.shape[1:2], element_type) for _ in range(2))
        y = _standardized(x, range(2, x.ndim), epsilon)[0]
        y = y * _by_channel(scale, x.ndim) + _by_channel(bias, x.ndim)
        attrs = {"epsilon": epsilon}
        yield case("InstanceNormalization", opset, [x, scale, bias], attrs, expected=y)


def group_normalization_scales_by_group_before_opset_21(rng):
    for opset in (18, 21):
        for element_type in element_types("GroupNormalization", opset) + ["float32"] * 3:
            groups, members = rng.int(1, 4), rng.int(1, 5)
            x = _picture(rng, element_type, groups * members)
            count = groups if opset < 21 else groups * members
            operands = [rng.tensor([count], element_type) for _ in range(2)]
            scale, bias = (
                _by_channel(each.repeat(x.shape[1] // count), x.ndim) for each in operands
            )
            y = _standardized(x.reshape(len(x), groups, -1), [2], 1e-5)[0].reshape(x.shape)
            attrs = {"num_groups": groups}
            yield case(
                "GroupNormalization", opset, [x, *operands], attrs, expected=y * scale + bias
            )


def _layer(rng, element_type):
    x = rng.tensor(any_shape(rng, 1, may_be_empty=False), element_type)
    axis = rng.axis(x.ndim)
    shape = x.shape[axis:] if rng.chance(0.7) else broadcastable(rng, x.shape)
    scale, bias = (rng.tensor(shape, element_type) for _ in range(2))
    return x, scale, bias, {"axis": axis, "epsilon": rng.float(0.001, 0.1)}


def layer_normalization(rng):
    for element_type in element_types("LayerNormalization", 17) * 3 + ["float32"] * 12:
        x, scale, bias, attrs = _layer(rng, element_type)
        y, mean, variance = _standardized(x, range(x.ndim)[attrs["axis"] :], attrs["epsilon"])
        bias = rng.pick([bias, None])
        y = y * wide(scale) + (0 if bias is None else wide(bias))
        results = y, f32(mean), f32((variance + attrs["epsilon"]) ** -0.5)
        wanted = [True, rng.chance(), rng.chance()]
        expected = tuple(each for each, flag in zip(results, wanted, strict=True) if flag)
        yield case(
            "LayerNormalization", 17, [x, scale, bias], attrs, outputs=wanted, expected=expected
        )


def rms_normalization(rng):
    for operator, opset in (("RMSNormalization", 23), ("SimplifiedLayerNormalization", 17)):
        for element_type in ["float16", "float64"] + ["float32"] * 6:
            x, scale, _, attrs = _layer(rng, element_type)
            y = _standardized(x, range(x.ndim)[attrs["axis"] :], attrs["epsilon"], False)[0]
            yield case(operator, opset, [x, scale], attrs, expected=y * wide(scale))


def a_large_mean_costs_no_digits(rng):
    x = f32(rng.tensor([1, 2, 4096], "int32", -64, 64) / 8 + 1000)
    y = _standardized(x, [2], 1e-5)[0]
    yield case("LayerNormalization", 17, [x, np.ones(4096, np.float32)], expected=y)
    yield case("InstanceNormalization", 22, [x, f32([1, 1]), f32([0, 0])], expected=y)


def empty_batches(rng):
    x, ones = rng.tensor([0, 4, 4]), f32([1] * 4)
    yield case("BatchNormalization", 15, [x, *[ones] * 4], expected=x)
    yield case("InstanceNormalization", 22, [x, ones, ones], expected=x)
    yield case("GroupNormalization", 21, [x, ones, ones], {"num_groups": 2}, expected=x)
    yield case("LayerNormalization", 17, [x, ones], expected=x)
    yield case("LpNormalization", 22, [x], expected=x)
    yield case("LRN", 13, [x], {"size": 3}, expected=x)


def mean_variance_normalization(rng):
    for opset, element_type in forms(rng, "MeanVarianceNormalization"):
        x, axes = (
            rng.tensor(rng.shape(4, 3, 5), element_type),
            rng.pick([None, [1], [3, 0], [1, 2]]),
        )
        y = _standardized(x, axes or [0, 2, 3], 0)[0]
        yield case("MeanVarianceNormalization", opset, [x], {"axes": axes}, expected=y)


def lp_normalization_leaves_zeros(rng):
    for opset, element_type in [*forms(rng, "LpNormalization")] * 2:
        x = rng.with_specials(rng.tensor(any_shape(rng, 1), element_type), [0])
        axis, p = rng.axis(x.ndim), rng.int(1, 2)
        norm = np.sum(np.abs(wide(x)) ** p, axis, keepdims=True) ** (1 / p)
        y = np.where(norm == 0, 0, wide(x) / norm)
        yield case("LpNormalization", opset, [x], {"axis": axis, "p": p}, expected=y)


def local_response_normalization(rng):
    for opset, element_type in [*forms(rng, "LRN")] * 3:
        x, size = _picture(rng, element_type), rng.int(1, 7)
        alpha, beta, bias = rng.float(0.1, 2), rng.pick([0.75, rng.float()]), rng.float(0.5, 2)
        windows = [slice(max(c - (size - 1) // 2, 0), c + size // 2 + 1) for c in range(x.shape[1])]
        sums = np.stack([np.square(wide(x)[:, window]).sum(1) for window in windows], 1)
        y = wide(x) / (bias + alpha / size * sums) ** beta
        attrs = {"size": size, "alpha": alpha, "beta": beta, "bias": bias}
        yield case("LRN", opset, [x], attrs, expected=y)


def skip_normalizations(rng):
    for is_centered in [True, False] * 8:
        x = rng.tensor([*rng.shape(2), rng.pick([4, 19, 64])])
        skip = rng.tensor(rng.pick([x.shape, x.shape[1:], (1, *x.shape[1:])]))
        scale, shift, bias = (rng.tensor(x.shape[2:]) for _ in range(3))
        shift, bias = rng.pick([shift, None]) if is_centered else None, rng.pick([bias, None])
        total = wide(x) + skip + (0 if bias is None else bias)
        y = _standardized(total, [2], 0.01, is_centered)[0] * scale + (
            0 if shift is None else shift
        )
        operator = f"com.microsoft.Skip{'' if is_centered else 'Simplified'}LayerNormalization"
        inputs = [x, skip, scale, *[shift] * is_centered, bias]
        outputs, expected = rng.pick([(1, y), ([True, False, False, True], (y, total))])
        yield case(operator, 1, inputs, {"epsilon": 0.01}, outputs=outputs, expected=expected)


def embed_layer_normalization(rng):
    for _ in range(12):
        batch, length, width = rng.int(1, 3), rng.int(1, 6), rng.pick([4, 19])
        words, places, segments = (rng.tensor([rows, width]) for rows in (9, 7, 2))
        ids, place_ids, segment_ids = (
            rng.tensor([batch, length], "int32", 0, n) for n in (8, 6, 1)
        )
        scale, bias = rng.tensor([width]), rng.tensor([width])
        counts = rng.tensor([batch], "int32", 0, length)
        mask = (np.arange(length) < counts[:, None]).astype(np.int32)
        place_ids = rng.pick([None, place_ids, place_ids[:1]])
        total = wide(words)[ids] + places[np.arange(length) if place_ids is None else place_ids]
        if rng.chance():
            total += segments[segment_ids]
        else:
            segments = segment_ids = None
        if rng.chance(0.3):
            mask, counts = None, counts * 0
        y = _standardized(total, [2], 1e-12)[0] * scale + bias
        inputs = [ids, segment_ids, words, places, segments, scale, bias, mask, place_ids]
        expected = (y, counts, total)[: rng.int(2, 3)]
        yield case("com.microsoft.EmbedLayerNormalization", 1, inputs, expected=expected)
