"""Conv, ConvTranspose and FusedConv, against a float64 sum over the taps."""

import numpy as np
from sweep import case, element_types, in_one_session, opsets

AUTO_PADS = ["NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"]
SHORT_OUTPUT = "under SAME it stops at the last tap, short of the input's size times the stride"
ACTIVATIONS = {
    "Relu": (None, lambda y: np.maximum(y, 0)),
    "Clip": ([-0.5, 2.0], lambda y: np.clip(y, -0.5, 2)),
    "LeakyRelu": ([0.25], lambda y: np.where(y < 0, y / 4, y)),
    "HardSigmoid": ([0.25, 0.5], lambda y: np.clip(y / 4 + 0.5, 0, 1)),
    "HardSwish": (None, lambda y: y * np.clip(y / 6 + 0.5, 0, 1)),
    "Sigmoid": (None, lambda y: 1 / (1 + np.exp(-y))),
    "Silu": (None, lambda y: y / (1 + np.exp(-y))),
    "Tanh": (None, np.tanh),
}


class _Window:
    def __init__(self, weights, attrs):
        self.kernel = np.array(weights.shape[2:])
        rank = len(self.kernel)
        self.strides = np.array(attrs.get("strides") or [1] * rank)
        self.dilations = np.array(attrs.get("dilations") or [1] * rank)
        self.extent = (self.kernel - 1) * self.dilations + 1
        self.auto_pad = attrs.get("auto_pad") or "NOTSET"
        self.pads = np.array(attrs.get("pads") or [0] * 2 * rank).reshape(2, rank)

    def split(self, total):
        total = np.maximum(total, 0)
        begin = total // 2 if self.auto_pad == "SAME_UPPER" else total - total // 2
        self.pads = np.array([begin, total - begin])

    def places(self, tap, counts):
        starts = np.array(tap) * self.dilations
        return (..., *map(slice, starts, starts + counts * self.strides, self.strides))


def _by_group(array, axis, group):
    shape = array.shape
    split = (*shape[:axis], group, shape[axis] // group, *shape[axis + 1 :])
    return array.astype(np.float64).reshape(split)


def _conv(x, weights, attrs):
    window, group, size = _Window(weights, attrs), attrs.get("group") or 1, np.array(x.shape[2:])
    if window.auto_pad.startswith("SAME"):
        window.split((size - 1) // window.strides * window.strides + window.extent - size)
    counts = (size + window.pads.sum(0) - window.extent) // window.strides + 1
    x = _by_group(np.pad(x, [(0, 0), (0, 0), *window.pads.T]), 1, group)
    filters = _by_group(weights, 0, group)
    y = sum(
        np.einsum("ngc...,gmc->ngm...", x[window.places(tap, counts)], filters[(..., *tap)])
        for tap in np.ndindex(*window.kernel)
    )
    return y.reshape(len(x), len(weights), *counts)


def _conv_transpose(x, weights, attrs):
    window, group, size = _Window(weights, attrs), attrs.get("group") or 1, np.array(x.shape[2:])
    reach = (size - 1) * window.strides + window.extent + (attrs.get("output_padding") or 0)
    counts = reach - window.pads.sum(0)
    if attrs.get("output_shape") or window.auto_pad.startswith("SAME"):
        counts = np.array(attrs.get("output_shape") or size * window.strides)
        window.split(reach - counts)
    x, filters = _by_group(x, 1, group), _by_group(weights, 0, group)
    y = np.zeros([len(x), group, weights.shape[1], *np.maximum(reach, counts)])
    for tap in np.ndindex(*window.kernel):
        y[window.places(tap, size)] += np.einsum("ngc...,gcm->ngm...", x, filters[(..., *tap)])
    y = y[(..., *map(slice, window.pads[0], window.pads[0] + counts))]
    return y.reshape(len(x), group * weights.shape[1], *counts)


def _expected(operator, x, weights, bias, attrs):
    y = (_conv_transpose if operator == "ConvTranspose" else _conv)(x, weights, attrs)
    return y if bias is None else y + bias.astype(np.float64).reshape(-1, *[1] * (x.ndim - 2))


def _operands(rng, operator, channels, size, kernel, element_type="float32", batch=None):
    group, inputs, outputs = channels
    pair = [group * inputs, outputs] if operator == "ConvTranspose" else [group * outputs, inputs]
    x = rng.tensor([rng.int(1, 2) if batch is None else batch, group * inputs, *size], element_type)
    bias = rng.tensor([group * outputs], element_type) if rng.chance(0.7) else None
    return [x, rng.tensor([*pair, *kernel], element_type), bias]


def _case(operator, operands, attrs, opset=22, **options):
    expected = _expected(operator, *operands, attrs)
    return case(operator, opset, operands, attrs, expected=expected, **options)


def _channels(rng):
    """Groups, and the inputs and outputs of each."""
    dense = (1, rng.int(1, 9), rng.int(1, 19))
    grouped = (rng.int(2, 3), rng.int(1, 5), rng.int(1, 9))
    return rng.pick([dense, dense, grouped, (rng.int(2, 13), 1, 1), (rng.int(4, 6), 1, 2)])


def _geometry(rng, operator, rank):
    """The input's size, the kernel and the attributes of a window that fits."""
    kernel = rng.shape(rank, 1, 4 if rank < 3 else 2)
    strides, dilations = (rng.shape(rank, 1, 3) if rng.chance() else None for _ in range(2))
    auto_pad = rng.pick([None, None, None, *AUTO_PADS])
    attrs = {"strides": strides, "dilations": dilations, "auto_pad": auto_pad}
    attrs["kernel_shape"] = kernel if rng.chance() else None
    extent = (np.array(kernel) - 1) * (dilations or 1) + 1
    pads = np.zeros([2, rank], int)
    if auto_pad in (None, "NOTSET") and rng.chance(0.7):
        pads = np.reshape(rng.ints(2 * rank, 0, 3), [2, rank])
        attrs["pads"] = pads.ravel().tolist()
    size = np.array(rng.shape(rank, 1, [20, 9, 4, 2][rank - 1]))
    if operator != "ConvTranspose":
        return np.maximum(size, extent - pads.sum(0)).tolist(), kernel, attrs
    size = np.maximum(size, pads.sum(0) - extent + 2)
    if rng.chance(0.3):
        attrs["output_padding"] = [rng.int(0, step - 1) for step in strides or [1] * rank]
    if rng.chance(0.2):
        reach = (size - 1) * (strides or 1) + extent
        attrs["output_shape"] = np.maximum(reach - rng.ints(rank, 0, 3), size).tolist()
    return size.tolist(), kernel, attrs


def _random_case(rng, operator, rank, opset=22, element_type="float32"):
    size, kernel, attrs = _geometry(rng, operator, rank)
    channels = _channels(rng)
    operands = _operands(rng, operator, channels, size, kernel, element_type)
    window = _Window(operands[1], attrs)
    is_same = window.auto_pad.startswith("SAME") and "output_shape" not in attrs
    falls_short = any(window.extent + attrs.get("output_padding", 0) < window.strides)
    fault = SHORT_OUTPUT if operator == "ConvTranspose" and is_same and falls_short else None
    attrs["group"] = channels[0]
    return _case(operator, operands, attrs, opset, onnxruntime_fault=fault)


def every_opset_and_element_type(rng):
    for operator in ("Conv", "ConvTranspose"):
        for opset in opsets(operator):
            for element_type in element_types(operator, opset):
                for rank in (1, 2, 3):
                    yield _random_case(rng, operator, rank, opset, element_type)


def windows(rng):
    for operator in ("Conv", "ConvTranspose"):
        for rank, count in {1: 40, 2: 90, 3: 25, 4: 4}.items():
            for _ in range(count):
                yield _random_case(rng, operator, rank)


def strides_and_dilations_with_and_without_common_divisors(rng):
    for _ in range(40):
        attrs = {"strides": rng.shape(2, 1, 9), "dilations": rng.shape(2, 1, 7)}
        channels = _channels(rng)
        attrs |= {"group": channels[0], "pads": [*rng.ints(2, 0, 2), 0, 0]}
        operands = _operands(rng, "ConvTranspose", channels, [3, 2], rng.shape(2, 2, 8), batch=1)
        yield _case("ConvTranspose", operands, attrs)


def layers_of_real_networks(rng):
    layers = [
        *[((1, 3, 16), kernel, 2) for kernel in (3, 7)],
        *[((1, 72, 20), kernel, stride) for kernel in (1, 3) for stride in (1, 2)],
        *[((18, 1, 1), kernel, stride) for kernel in (3, 5, 7, 9) for stride in (1, 2)],
        *[((1, inputs, outputs), 3, 1) for inputs, outputs in [(32, 32), (35, 21), (64, 3)]],
        ((8, 4, 4), 3, 1),
    ]
    for channels, kernel, stride in layers:
        attrs = {"group": channels[0], "strides": [stride] * 2, "pads": [kernel // 2] * 4}
        operands = _operands(rng, "Conv", channels, rng.shape(2, 13, 19), [kernel] * 2, batch=1)
        yield _case("Conv", operands, attrs)
    for channels in [(1, 24, 1), (1, 16, 16), (8, 1, 1)]:
        for kernel, stride, pad in [(2, 2, 0), (4, 2, 1), (3, 1, 1)]:
            attrs = {"group": channels[0], "strides": [stride] * 2, "pads": [pad] * 4}
            operands = _operands(rng, "ConvTranspose", channels, [9, 11], [kernel] * 2)
            yield _case("ConvTranspose", operands, attrs)


def images_one_pixel_wide(rng):
    for operator in ("Conv", "ConvTranspose"):
        for channels in [(1, 5, 9), (1, 70, 2), (6, 1, 1), (3, 1, 3)]:
            for size in ([15, 1], [3, 15, 1]):
                kernel = [*[3] * (len(size) - 1), 1]
                attrs = {"group": channels[0], "strides": [*kernel[2:], rng.int(1, 2), 1]}
                yield _case(operator, _operands(rng, operator, channels, size, kernel), attrs)


def output_shape_puts_the_odd_pad_by_mode(rng):
    for rank in (1, 2, 3):
        for auto_pad in (None, "SAME_UPPER", "SAME_LOWER"):
            attrs = {"strides": [2] * rank, "output_shape": [6] * rank, "auto_pad": auto_pad}
            operands = _operands(rng, "ConvTranspose", (1, 1, 2), [3] * rank, [3] * rank)
            yield _case("ConvTranspose", operands, attrs)


def empty_tensors(rng):
    for operator in ("Conv", "ConvTranspose"):
        for batch, inputs, outputs in [(0, 2, 3), (1, 0, 3), (1, 2, 0)]:
            operands = _operands(rng, operator, (1, inputs, outputs), [4, 5], [2, 2], batch=batch)
            yield _case(operator, operands, {})


def infinities_and_nans_reach_only_their_windows(rng):
    for channels in [(1, 32, 32), (1, 3, 8), (8, 1, 1), (4, 2, 2)]:
        for special in (np.inf, np.nan):
            operands = _operands(rng, "Conv", channels, [16, 16], [3, 3], batch=1)
            operands[0][0, 1, rng.int(0, 15), rng.int(0, 15)] = special
            yield _case("Conv", operands, {"group": channels[0], "pads": [1] * 4})


def changing_shapes(rng):
    for operator in ("Conv", "ConvTranspose"):
        for channels in [(1, 16, 16), (6, 1, 1)]:
            attrs = {"group": channels[0], "pads": [1] * 4}
            _, *weights = _operands(rng, operator, channels, [1, 1], [3, 3])
            sizes = [[3, 2], [17, 20], [1, 1], [17, 20]]
            images = [rng.tensor([1, channels[0] * channels[1], *size]) for size in sizes]
            constants = [1] if weights[1] is None else [1, 2]
            yield in_one_session(
                *(_case(operator, [x, *weights], attrs, constants=constants) for x in images)
            )


def fused_activations_and_residuals(rng):
    for name, (parameters, function) in ACTIVATIONS.items():
        for channels, kernel in [((1, 5, 11), 1), ((1, 16, 18), 3), ((9, 1, 1), 3)]:
            attrs = {"group": channels[0], "pads": [kernel // 2] * 4}
            operands = _operands(rng, "Conv", channels, [12, 11], [kernel] * 2, batch=1)
            operands[1] /= np.float32(kernel * channels[1] ** 0.5)
            y = _expected("Conv", *operands, attrs)
            residual = rng.tensor(y.shape) if rng.chance() else None
            attrs |= {"activation": name, "activation_params": parameters}
            expected = function(y if residual is None else y + residual)
            yield case(
                "com.microsoft.FusedConv", 1, [*operands, residual], attrs, expected=expected
            )
