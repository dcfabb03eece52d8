"""Functions of single elements: angles, rounding, division, casts and activations."""

import numpy as np
from program import program
from sweep import EXACT, f32

FLOATS = ["float32", "float16", "float64"]
HALVES = [-2.5, -1.5, -0.5, -0.3, 0, 0.3, 0.5, 1.5, 2.5, 3.7]
SPECIALS = [-np.inf, -100, -1, -0.0, 0, 1, 100, np.inf, np.nan]


def _pairs(first, second, element_type="float32"):
    return [each.ravel().astype(element_type) for each in np.meshgrid(first, second)]


def atan2(rng):
    planes = {
        "quadrants": ([-2, 0.5], [-3, 1]),
        "axes and origin": ([-2, 0, 0.5], [-3, 0, 1]),
        "negative zeros": ([-2, -0.0, 0, 0.5], [-3, -0.0, 0, 1]),
        "infinities": ([-np.inf, -2, 0.5, np.inf], [-np.inf, -3, 1, np.inf]),
        "NaN": ([np.nan, -2, 0.5], [np.nan, -3, 1]),
    }
    for element_type in FLOATS:
        for about, plane in planes.items():
            y, x = _pairs(*plane, element_type)
            # dynamo turns NaN into 0, and onnxruntime has no float64 Atan to confirm that with.
            dynamo = () if (about, element_type) == ("NaN", "float64") else (18,)
            yield program("torch.atan2(y, x)", about, y=y, x=x, dynamo=dynamo)
    y, x = _pairs([-1e-30, 1e-30, 1e30], [-1e30, -1e-30, 1e30])
    yield program("torch.atan2(y, x)", "quotients out of range", y=y, x=x)
    y, x = _pairs(*planes["axes and origin"])
    yield program("torch.atan2(y, x)", y=f32([[-2], [0], [1]]), x=f32([-3, 0, 1, 4]))
    yield program("torch.atan2(y, x)", y=y, x=f32(-1))
    yield program("torch.atan2(y, x)", y=f32(0), x=x)
    yield program("torch.atan2(y, x)", "dynamic", y=[y, y[:4]], x=[x, x[:4]])
    yield program("torch.atan2(y, torch.tensor(-1.0))", y=y)
    yield program("torch.atan2(y, torch.tensor([0.0]))", y=y)
    yield program("torch.atan2(torch.zeros(9), x)", x=x)
    yield program("torch.atan2(x, x)", x=x)
    yield program("torch.atan2(y, x), torch.atan2(x, y)", y=y, x=x)
    yield program("torch.atan2(y, x), x < 0, y > 0", y=y, x=x)
    yield program("torch.atan2(2 * y, x + 1).sin() + torch.atan2(y, x)", y=y, x=x)
    yield program("torch.atan2(z[..., 1], z[..., 0])", z=np.stack([x, y], -1))
    # A quotient that a program takes itself stays one.
    yield program("torch.atan(y / x)", y=y, x=x)


def angle(rng):
    y, x = _pairs([-2, 0, 0.5], [-3, 0, 1])
    z = np.stack([x, y], -1)
    yield program("torch.angle(torch.complex(x, y))", y=y, x=x, torchscript=())
    yield program("torch.view_as_complex(z).angle()", z=z, torchscript=())
    yield program("torch.view_as_complex(z).abs()", z=z, torchscript=())
    yield program("torch.angle(x)", x=x, torchscript=())


def rounding(rng):
    for function in ["round", "floor", "ceil", "sign"]:
        yield program(f"x.{function}()", x=f32(HALVES))
    yield program("x.round()", x=np.array(HALVES, "float16"))
    yield program("x.round()", "large", x=f32([8388607.5, 8388609, -1e30, 0.49999997, np.inf]))
    yield program("x.round(decimals=1)", x=f32([0.25, 0.75, -1.26, 12.34]))
    yield program("x.trunc(), x.frac()", x=f32(HALVES), torchscript=())
    yield program("x.sign()", x=f32(SPECIALS))


def division(rng):
    forms = [
        "x / y",
        "x // y",
        "x % y",
        "x.fmod(y)",
        "x.div(y, rounding_mode='trunc')",
        "x.div(y, rounding_mode='floor')",
        "x // 3, x % 3, x // -3, x % -3",
    ]
    for element_type in ["float32", "int64", "int32"]:
        x, y = _pairs([-7.5, -6, -1, 0, 1, 6, 7.5], [-3, -2, 2, 3], element_type)
        for form in forms:
            yield program(form, x=x, y=y)
    x, y = _pairs([-(2**53) - 1, 2**24 + 1, 2**62 + 3], [-7, 1, 10], "int64")
    for form in forms[1:6]:
        yield program(form, "large", x=x, y=y)
    x, y = _pairs([-1, 0, 1], [-0.0, 0])
    yield program("x / y, x % y, x.fmod(y)", "by zero", x=x, y=y)
    # TorchScript casts this infinity to an integer, for which no runtime has a defined answer.
    yield program("x // y", "by zero", x=x, y=y, torchscript=())


def powers(rng):
    x, y = _pairs([-2, -1, 0, 0.5, 3], [-2, -0.5, 0, 1, 2.5, 3])
    yield program("x**y", x=x, y=y)
    yield program("x**2, x**3, x**0.5, x**-1, x**-0.5, x**0, 2**x", x=f32([-2, 0, 0.5, 3]))
    yield program("x**2, x**3", x=np.array([-3, 0, 7, 2**20 + 1]))


def casts(rng):
    for target in ["int64", "int32", "int8", "bool", "float16", "float64"]:
        yield program(f"x.to(torch.{target})", x=f32(HALVES), tolerance=EXACT)
    for target in ["int32", "int16", "int8", "uint8", "bool", "float32"]:
        x = np.array([-(2**40) - 1, -129, -1, 0, 255, 256, 2**31, 2**32])
        yield program(f"x.to(torch.{target})", x=x, tolerance=EXACT)
    yield program("x.bool()", x=f32(SPECIALS))
    yield program("x.int().bool(), x.long().float()", x=f32(HALVES))
    yield program("x.half()", "ends", x=f32([1e-8, 6e-8, 2049, 65519, 65520]), tolerance=EXACT)
    yield program("x.half().float()", x=f32([0.1, 2049, 1e5]), tolerance=EXACT)
    yield program("x.bfloat16().float()", x=f32([0.1, 257, 1e5]), tolerance=EXACT)
    yield program("x.half() * 0.01", x=f32([1, 1e5]))
    yield program("(x * 255).clamp(0, 255).byte()", x=rng.tensor([20]))
    yield program("x + y, x * y", x=np.array([200, 16], "uint8"), y=np.array([100, 17], "uint8"))
    yield program("(x > 0) * 2.5, (x > 0).sum(), (x > 0) & ~(x > 1)", x=f32(HALVES))


def special_values(rng):
    x = f32(SPECIALS)
    functions = [
        *("x.relu()", "x.sigmoid()", "x.tanh()", "x.exp()", "x.log()", "x.sqrt()", "x.rsqrt()"),
        *("x.erf()", "x.reciprocal()", "x.clamp(min=0)", "x.clamp(max=1)", "x.clamp(2, -2)"),
        *("x.nan_to_num()", "x.isnan(), x.isinf(), x.isfinite()", "x >= 0, x <= 0, x != x"),
        *("x.maximum(x.flip(0))", "x.minimum(x.flip(0))", "F.leaky_relu(x)", "F.relu6(x)"),
        *("F.hardsigmoid(x)", "F.elu(x)", "x * 0", "torch.where(x > 0, x, 0.0)"),
    ]
    for function in functions:
        yield program(function, "not finite", x=x)


def activations(rng):
    x = f32([-200, -30, -5, -1, -1e-3, 0, 1e-3, 0.5, 3, 30, 200])
    functions = ["gelu", "silu", "mish", "softplus", "hardswish", "selu", "celu"]
    for function in [*functions, "softsign", "hardshrink", "softshrink"]:
        yield program(f"F.{function}(x)", x=x)
    yield program("F.logsigmoid(x)", x=x[1:])
    yield program("F.logsigmoid(x)", "underflow", x=x[:1])
    yield program("F.gelu(x, approximate='tanh')", x=x)
    yield program("F.softplus(x, beta=2, threshold=5)", x=x)
