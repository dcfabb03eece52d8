"""The functions of one number, against their formulas in float64."""

import math

import numpy as np
from _operands import any_shape, edgy, forms, is_float, wide
from sweep import EXACT, case, element_types, f32

erf = np.vectorize(math.erf, otypes=[np.float64])


def _sigmoid(x):
    return 1 / (1 + np.exp(-x))


def _softplus(x):
    return np.logaddexp(x, 0)


def _gelu(x, approximate="none"):
    if approximate == "tanh":
        return x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))
    return x / 2 * (1 + erf(x / math.sqrt(2)))


def _selu(x, alpha=1.67326319, gamma=1.05070102):
    return gamma * np.where(x < 0, alpha * np.expm1(x), x)


EXACT_FUNCTIONS = {
    "Abs": np.abs,
    "BitwiseNot": np.invert,
    "Ceil": np.ceil,
    "Floor": np.floor,
    "IsNaN": np.isnan,
    "Neg": np.negative,
    "Not": np.logical_not,
    "Round": np.rint,
    "Sign": np.sign,
}

FUNCTIONS = {
    "Acos": np.arccos,
    "Acosh": np.arccosh,
    "Asin": np.arcsin,
    "Asinh": np.arcsinh,
    "Atan": np.arctan,
    "Atanh": np.arctanh,
    "Celu": lambda x, alpha=1: np.where(x < 0, alpha * np.expm1(x / alpha), x),
    "Cos": np.cos,
    "Cosh": np.cosh,
    "Elu": lambda x, alpha=1: _selu(x, alpha, 1),
    "Erf": erf,
    "Exp": np.exp,
    "Gelu": _gelu,
    "HardSigmoid": lambda x, alpha=0.2, beta=0.5: np.clip(alpha * x + beta, 0, 1),
    "HardSwish": lambda x: x * np.clip(x / 6 + 0.5, 0, 1),
    "LeakyRelu": lambda x, alpha=0.01: np.where(x < 0, alpha * x, x),
    "Log": np.log,
    "Mish": lambda x: x * np.tanh(_softplus(x)),
    "Reciprocal": np.reciprocal,
    "Relu": lambda x: np.maximum(x, 0),
    "Selu": _selu,
    "Sigmoid": _sigmoid,
    "Sin": np.sin,
    "Sinh": np.sinh,
    "Softplus": _softplus,
    "Softsign": lambda x: x / (1 + np.abs(x)),
    "Sqrt": np.sqrt,
    "Swish": lambda x, alpha=1: x * _sigmoid(alpha * x),
    "Tan": np.tan,
    "Tanh": np.tanh,
    "ThresholdedRelu": lambda x, alpha=1: np.where(x > alpha, x, 0),
}


def _attributes(rng, operator):
    if operator == "Gelu":
        return {"approximate": rng.pick(["none", "tanh"])}
    has_alpha = ["Celu", "Elu", "LeakyRelu", "Swish", "ThresholdedRelu"]
    names = {"HardSigmoid": ["alpha", "beta"], "Selu": ["alpha", "gamma"]}
    listed = ["alpha"] if operator in has_alpha else names.get(operator, [])
    return {name: rng.float(0.1, 2) for name in listed if rng.chance()}


def exact_functions(rng):
    for operator, function in EXACT_FUNCTIONS.items():
        for opset, element_type in forms(rng, operator, "T1" if operator == "IsNaN" else "T"):
            x = edgy(rng, any_shape(rng), element_type)
            yield case(operator, opset, [x], expected=function(wide(x)), tolerance=EXACT)


def halves_round_to_even(rng):
    for element_type in element_types("Round", 22):
        x = (np.arange(-9, 10) / 2).astype(rng.tensor([], element_type).dtype)
        yield case("Round", 22, [x], expected=np.rint(wide(x)), tolerance=EXACT)


def every_opset_and_element_type(rng):
    for operator, function in FUNCTIONS.items():
        for opset, element_type in forms(rng, operator):
            attrs = _attributes(rng, operator)
            x = rng.tensor(any_shape(rng), element_type)
            yield case(operator, opset, [x], attrs, expected=function(wide(x), **attrs))


def special_values_and_every_magnitude(rng):
    tolerance = {"rtol": 1e-4, "atol": 1e-6}
    magnitudes = 10.0 ** np.concatenate([np.linspace(-30, 30, 31), np.linspace(-1, 2, 60)])
    values = np.concatenate([magnitudes, -magnitudes, [np.nan, np.inf, -np.inf, 0, -0.0, 1, -1]])
    for operator, function in FUNCTIONS.items():
        for x in (values, f32(values)):
            attrs = _attributes(rng, operator)
            expected = function(wide(x), **attrs)
            yield case(operator, 28, [x], attrs, expected=expected, tolerance=tolerance)


def infinities(rng):
    for opset, element_type in forms(rng, "IsInf", "T1"):
        x = edgy(rng, any_shape(rng), element_type)
        positive, negative = rng.pick([None, 0, 1]), rng.pick([None, 0, 1])
        found = (wide(x) == np.inf) & (positive != 0) | (wide(x) == -np.inf) & (negative != 0)
        attrs = {"detect_positive": positive, "detect_negative": negative}
        yield case("IsInf", opset, [x], attrs, expected=found)


def shrink(rng):
    for opset, element_type in forms(rng, "Shrink"):
        x = rng.tensor(any_shape(rng), element_type, 0 if "uint" in element_type else -9, 9)
        lambd, bias = rng.int(2, 4) + 0.5, rng.int(0, 2)
        real = x.astype(np.float64)
        y = np.where(real < -lambd, real + bias, np.where(real > lambd, real - bias, 0))
        yield case("Shrink", opset, [x], {"lambd": lambd, "bias": bias}, expected=y)


def clip_with_bounds_that_are_absent_or_crossed(rng):
    for opset, element_type in [*forms(rng, "Clip"), *forms(rng, "Clip")]:
        x = rng.tensor(any_shape(rng), element_type)
        if is_float(element_type):
            x = rng.with_specials(x, [np.nan])
        bounds_type = element_type if opset >= 11 else "float16"
        low, high = (rng.tensor([], bounds_type) if rng.chance(0.7) else None for _ in range(2))
        y = wide(x) if low is None else np.maximum(wide(x), wide(low))
        y = y if high is None else np.minimum(y, wide(high))
        if opset >= 11:
            yield case("Clip", opset, [x, low, high], expected=y)
        else:
            attrs = {"min": low, "max": high}
            yield case("Clip", opset, [x], attrs, expected=y)


def swiglu(rng):
    for opset, element_type in forms(rng, "SwiGLU"):
        shape, alpha = any_shape(rng), rng.float(0.5, 2)
        gate, value = rng.tensor(shape, element_type), rng.tensor(shape, element_type)
        y = FUNCTIONS["Swish"](wide(gate), alpha) * wide(value)
        yield case("SwiGLU", opset, [gate, value], {"alpha": alpha}, expected=y)


def contrib_gelus(rng):
    for _ in range(5):
        x = rng.tensor(any_shape(rng, 1))
        bias, alpha = rng.tensor(x.shape[-1:]), rng.float(0.5, 2)
        biased, swish = wide(x) + bias, FUNCTIONS["Swish"]
        yield case("com.microsoft.Gelu", 1, [x], expected=_gelu(wide(x)))
        yield case("com.microsoft.BiasGelu", 1, [x, bias], expected=_gelu(biased))
        yield case("com.microsoft.FastGelu", 1, [x], expected=_gelu(wide(x), "tanh"))
        yield case("com.microsoft.FastGelu", 1, [x, bias], expected=_gelu(biased, "tanh"))
        yield case("com.microsoft.QuickGelu", 1, [x], expected=swish(wide(x), 1.702))
        attrs = {"alpha": alpha}
        yield case("com.microsoft.QuickGelu", 1, [x], attrs, expected=swish(wide(x), alpha))
