"""RNN, GRU, LSTM and DynamicQuantizeLSTM, against their equations in double precision."""

import numpy as np
from sweep import case, element_types, in_one_session, opsets

GATES = {"RNN": 1, "GRU": 3, "LSTM": 4}
DEFAULTS = {"RNN": ["Tanh"], "GRU": ["Sigmoid", "Tanh"], "LSTM": ["Sigmoid", "Tanh", "Tanh"]}
# Each function, and how many of alpha and beta it takes.
FUNCTIONS = {
    "Relu": (0, lambda x: np.maximum(x, 0)),
    "Tanh": (0, np.tanh),
    "Sigmoid": (0, lambda x: 1 / (1 + np.exp(-x))),
    "Softsign": (0, lambda x: x / (1 + abs(x))),
    "Softplus": (0, lambda x: np.logaddexp(0, x)),
    "LeakyRelu": (1, lambda x, alpha: np.where(x < 0, alpha * x, x)),
    "ThresholdedRelu": (1, lambda x, alpha: np.where(x < alpha, 0, x)),
    "Elu": (1, lambda x, alpha: np.where(x < 0, alpha * np.expm1(x), x)),
    "HardSigmoid": (2, lambda x, alpha, beta: np.clip(alpha * x + beta, 0, 1)),
    "Affine": (2, lambda x, alpha, beta: alpha * x + beta),
    "ScaledTanh": (2, lambda x, alpha, beta: alpha * np.tanh(beta * x)),
}


def _functions(operator, attrs, directions):
    lists = [list(attrs.get(f"activation_{name}") or []) for name in ("alpha", "beta")]
    bound = []
    for name in attrs.get("activations") or DEFAULTS[operator] * directions:
        count, function = FUNCTIONS[name]
        values = [each.pop(0) for each in lists[:count]]
        bound.append(lambda x, function=function, values=values: function(x, *values))
    return np.array(bound).reshape(directions, -1)


def _step(operator, attrs, f, x, w, r, bias, peepholes, h, c, rounded):
    limit = attrs.get("clip") or np.inf

    def gate(index, value):
        return f[index](np.clip(value, -limit, limit))

    input_bias, state_bias = np.split(bias, 2)
    of_input, of_state = w @ x + input_bias, r @ rounded(h) + state_bias
    sums = np.split(of_input + of_state, GATES[operator])
    if operator == "RNN":
        return gate(0, sums[0]), c
    if operator == "GRU":
        update, reset, last = gate(0, sums[0]), gate(0, sums[1]), slice(2 * len(h), None)
        if attrs.get("linear_before_reset"):
            state = reset * of_state[last]
        else:
            state = r[last] @ (reset * h) + state_bias[last]
        return (1 - update) * gate(1, of_input[last] + state) + update * h, c
    peep_in, peep_out, peep_forget = np.split(peepholes, 3)
    enter = gate(0, sums[0] + peep_in * c)
    forget = 1 - enter if attrs.get("input_forget") else gate(0, sums[2] + peep_forget * c)
    c = forget * c + enter * gate(1, sums[3])
    return gate(0, sums[1] + peep_out * c) * f[2](c), c


def _oracle(operator, attrs, inputs, rounded=np.asarray):
    """Takes and gives tensors with the steps first. `rounded` is what R sees of the state."""
    (steps, batch, _), (directions, width, hidden) = inputs[0].shape, inputs[2].shape
    state = np.zeros([directions, batch, hidden])
    absent = [None] * 3 + [np.zeros([directions, 2 * width]), np.full(batch, steps), state, state]
    absent.append(np.zeros([directions, 3 * hidden]))
    x, w, r, bias, lengths, first_h, first_c, peepholes = (
        default if given is None else given.astype(np.float64)
        for given, default in zip(inputs, absent, strict=True)
    )
    functions = _functions(operator, attrs, directions)
    y, last_h, last_c = np.zeros([steps, *state.shape]), state.copy(), state.copy()
    for d, b in np.ndindex(directions, batch):
        h, c, times = first_h[d, b], first_c[d, b], range(int(lengths[b]))
        for t in reversed(times) if d == 1 or attrs.get("direction") == "reverse" else times:
            weights = w[d], r[d], bias[d], peepholes[d]
            h, c = _step(operator, attrs, functions[d], x[t, b], *weights, h, c, rounded)
            y[t, d, b], last_h[d, b], last_c[d, b] = h, h, c
    return [y, last_h, last_c][: 3 if operator == "LSTM" else 2]


def _attributes(rng, operator, opset, hidden):
    attrs = {"hidden_size": hidden, "clip": rng.float(0.3, 2) if rng.chance(0.25) else None}
    attrs["direction"] = rng.pick([None, "forward", "reverse", "bidirectional", "bidirectional"])
    if opset >= 14 and rng.chance(0.3):
        attrs["layout"] = 1
    if operator == "GRU" and opset >= 3:
        attrs["linear_before_reset"] = rng.int(0, 1)
    if operator == "LSTM" and rng.chance(0.25):
        attrs["input_forget"] = 1
    return attrs


def _weights(rng, operator, attrs, size, element_type):
    """W, R, B and P."""
    directions, hidden = 1 + (attrs.get("direction") == "bidirectional"), attrs["hidden_size"]
    width = GATES[operator] * hidden
    shapes = [width, size], [width, hidden], [2 * width], [3 * hidden]
    w, r, bias, peepholes = (rng.tensor([directions, *s], element_type, -0.4, 0.4) for s in shapes)
    has_peepholes = operator == "LSTM" and rng.chance(0.3)
    return w, r, bias if rng.chance(0.7) else None, peepholes if has_peepholes else None


def _case(rng, operator, opset, attrs, weights, steps, batch, optional=0.5, **options):
    w, r, bias, peepholes = weights
    x = rng.tensor([steps, batch, w.shape[2]], w.dtype.name)
    h, c = (rng.tensor([len(r), batch, r.shape[2]], w.dtype.name, -1, 1) for _ in range(2))
    lengths = rng.tensor([batch], "int32", 0, steps)
    lengths, h, c = (each if rng.chance(optional) else None for each in (lengths, h, c))
    inputs = [x, w, r, bias, lengths, h, c if operator == "LSTM" else None, peepholes]
    expected = _oracle(operator, attrs, inputs)
    if attrs.get("layout"):
        for index in (0, 5, 6):
            inputs[index] = None if inputs[index] is None else inputs[index].swapaxes(0, 1)
        expected = [np.moveaxis(each, -2, 0) for each in expected]
    wanted = [rng.chance(0.8) or optional == 1 for _ in expected]
    wanted[0] |= not any(wanted)
    expected = tuple(each for each, flag in zip(expected, wanted, strict=True) if flag)
    inputs = inputs[: 8 if operator == "LSTM" else 6]
    return case(operator, opset, inputs, attrs, outputs=wanted, expected=expected, **options)


def every_opset_and_element_type(rng):
    for operator in GATES:
        for opset in opsets(operator):
            for element_type in element_types(operator, opset) + ["float32"] * 8:
                attrs = _attributes(rng, operator, opset, rng.pick([1, 3, 4, 7, 8, 17]))
                weights = _weights(rng, operator, attrs, rng.int(1, 9), element_type)
                yield _case(rng, operator, opset, attrs, weights, rng.int(1, 5), rng.int(1, 6))


def activations(rng):
    for operator, defaults in DEFAULTS.items():
        for first in FUNCTIONS:
            attrs = _attributes(rng, operator, 14, 5)
            count = len(defaults) * (1 + (attrs["direction"] == "bidirectional"))
            names = attrs["activations"] = [first, *rng.np.choice(list(FUNCTIONS), count - 1)]
            for index, name in enumerate(["activation_alpha", "activation_beta"]):
                values = [rng.float(0.1, 0.9) for each in names if FUNCTIONS[each][0] > index]
                attrs[name] = values or None
            weights = _weights(rng, operator, attrs, 4, rng.pick(["float32"] * 4 + ["float64"]))
            yield _case(rng, operator, 14, attrs, weights, 3, 2)


def empty_tensors(rng):
    for operator in GATES:
        for steps, batch, size in [(0, 2, 3), (2, 0, 3), (2, 2, 0)]:
            attrs = _attributes(rng, operator, 14, 4)
            weights = _weights(rng, operator, attrs, size, "float32")
            fault = None if size else "it leaves the gates of an input of no width unset"
            yield _case(rng, operator, 14, attrs, weights, steps, batch, onnxruntime_fault=fault)


def changing_shapes(rng):
    for operator in GATES:
        attrs = _attributes(rng, operator, 14, 33)
        weights = _weights(rng, operator, attrs, 20, "float32")
        sizes = [(1, 1), (12, 5), (1, 2)]
        runs = [_case(rng, operator, 14, attrs, weights, *s, 1, constants=[1, 2]) for s in sizes]
        yield in_one_session(*runs)


def _on_byte_grid(x):
    """What DynamicQuantizeLinear and DequantizeLinear make of a tensor."""
    low, high = x.min(initial=0), x.max(initial=0)
    scale = (high - low) / 255 or 1
    zero = np.rint(-low / scale)
    return (np.clip(np.rint(x / scale) + zero, 0, 255) - zero) * scale


def _quantized_weights(rng, shape, element_type):
    """What the weights stand for, and the weights, their scales and their zero points."""
    directions, columns, depth = shape
    grid = rng.pick([[directions], [directions, columns]])
    # onnxruntime saturates on int8 weights of more than 7 bits, and takes just one zero point.
    ends, zero = ((0, 255), rng.int(100, 150)) if element_type == "uint8" else ((-63, 63), 0)
    weights = rng.tensor([directions, depth, columns], element_type, *ends)
    scales = rng.tensor(grid, "float32", 0.002, 0.004)
    real = (weights.swapaxes(1, 2) - np.float64(zero)) * scales.reshape(directions, -1, 1)
    return real, weights, scales, np.full(grid, zero, element_type)


def dynamically_quantized_lstm(rng):
    """The states of a batch share their grid, so a batch here is one sequence, repeated."""
    for element_type in ["uint8", "int8"] * 10:
        attrs = _attributes(rng, "LSTM", 7, rng.pick([1, 4, 7, 18]))
        size, batch = rng.int(1, 21), rng.int(1, 3)
        *floats, bias, peepholes = _weights(rng, "LSTM", attrs, size, "float32")
        w, r = (_quantized_weights(rng, each.shape, element_type) for each in floats)
        x = rng.tensor([rng.int(1, 4), 1, size]).repeat(batch, 1)
        h, c = rng.tensor([2, len(r[0]), 1, attrs["hidden_size"]]).repeat(batch, 2)
        others = [bias, None, h, c, peepholes]
        expected = _oracle("LSTM", attrs, [_on_byte_grid(x), w[0], r[0], *others], _on_byte_grid)
        inputs = [x, w[1], r[1], *others, *w[2:], *r[2:]]
        yield case("com.microsoft.DynamicQuantizeLSTM", 1, inputs, attrs, expected=tuple(expected))
