"""Sums, extremes and sorting."""

import numpy as np
from program import program
from sweep import f32, i64

REDUCTIONS = ["sum", "mean", "prod", "amax", "amin", "logsumexp", "var", "std"]
NOT_FINITE = f32([[np.nan, 1, 2], [1, np.nan, 0], [3, 1, np.nan], [-np.inf] * 3, [1, np.inf, 2]])
TIES = f32([[1, 3, 3, 0, 0], [2, 2, 2, 2, 2]])


def axes(rng):
    for reduction in REDUCTIONS:
        x = rng.tensor(rng.shape(3, 2, 4))
        yield program(f"x.{reduction}({rng.axis(3)}, keepdim={rng.chance()})", x=x)
        if reduction != "prod":
            yield program(f"x.{reduction}((0, -1))", x=x)
    x = rng.tensor([3, 4])
    yield program("x.sum(), x.mean(), x.max(), x.min(), x.prod()", x=x)
    yield program("x.sum(())", x=x)
    yield program("x.var(1, correction=0)", x=x)
    for order in ["0", "1", "2", "3", "inf"]:
        yield program(f"torch.linalg.vector_norm(x, {order}, 1)", x=x)
    yield program("x.cumsum(1), x.cumsum(-2)", x=x)
    for call in ["sum(0)", "mean()", "amax(0)", "argmax()", "cumsum(0)", "softmax(0)"]:
        yield program(f"x.{call}", x=f32(3), torchscript=(11, 13, 20))


def not_finite(rng):
    for call in ["sum", "amax", "amin", "max", "min", "argmax", "argmin", "logsumexp", "softmax"]:
        yield program(f"x.{call}(1)", "not finite", x=NOT_FINITE)
    yield program("x.logsumexp(1), x.log_softmax(1)", "large", x=f32([[1e3, 1e3], [-1e3, -2e3]]))


def empty(rng):
    x = rng.tensor([2, 0])
    for call in ["sum(1)", "mean(1)", "prod(1)", "amax(0)", "logsumexp(1)", "cumsum(1)", "sum()"]:
        yield program(f"x.{call}", x=x)
    yield program("(x > 0).any(1)", x=x)
    yield program("(x > 0).all(1)", x=x)
    yield program("x @ x.T", x=x)


def integers(rng):
    for call in ["sum()", "cumsum(0)"]:
        yield program(f"x.{call}", x=np.array([2**31 - 1, 2**31 - 1, 5], "int32"))
    yield program("x.sum()", x=np.array([200, 200], "uint8"))
    yield program("x.sum(), x.max(), x.min()", "large", x=i64([2**53 + 1, 2**40, -3]))
    yield program("x.any(1), x.all(0), x.sum(1)", x=rng.tensor([3, 2], "bool"))


def long_sums(rng):
    """The long tensor is an outer product, which keeps the case small."""
    factors = {name: rng.tensor([2000], low=0, high=1) for name in "ab"}
    for expression in ["x.sum()", "x.mean()", "x.var()", "x @ x", "x.reshape(-1, 2).sum(0)"]:
        yield program(f"(lambda x: {expression})(a.outer(b).flatten())", **factors, in_float64=True)
    yield program("a.outer(b).flatten().cumsum(0)[-1]", **factors)
    yield program("x.sum(), x.mean()", x=rng.tensor([5000], "float16", 0, 1))


def sorting(rng):
    for call in ["argmax(1)", "argmin(1, keepdim=True)", "argmax()", "max(1)", "min(0)"]:
        yield program(f"x.{call}", "ties", x=TIES)
    # PyTorch leaves the order of equal elements open, so their indices are not compared.
    yield program("x.topk(3).values, x.sort().values", "ties", x=TIES)
    yield program("x.topk(2).values", "not finite", x=NOT_FINITE)
    yield program("x.sort().values", "not finite", x=NOT_FINITE)
    for call in ["topk(2)", "topk(1, 0, largest=False)", "topk(0)", "sort(0)", "argsort(1, True)"]:
        yield program(f"x.{call}", x=rng.tensor([3, 5]))
    unique = "x.unique(return_inverse=True, return_counts=True)"
    yield program(unique, x=i64([3, 1, 3, -2, 1, 3]), dynamo=())


def dynamic_shapes(rng):
    x = [rng.tensor(shape) for shape in [(4, 6), (1, 3), (5, 2)]]
    for expression in ["x.mean(1), x.var(1)", "x.sort(1)", "x.sum(0) / x.shape[0]"]:
        yield program(expression, "dynamic", x=x)
