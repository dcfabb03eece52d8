"""MatMul, Gemm, FusedMatMul and FusedGemm, against NumPy in float64 or exact integers."""

import numpy as np
from sweep import case, element_types, in_one_session, opsets

BATCHES = [
    ([], []),
    ([3], []),
    ([], [3]),
    ([2], [2]),
    ([2, 3], [1, 1]),
    ([2, 1], [3]),
    ([2, 3], [2, 1]),
    ([1, 3], [2, 1, 1]),
]


def _wide(array):
    return array if array.dtype.kind in "iu" else array.astype(np.float64)


def _matmul(a, b, opset=13, **options):
    return case("MatMul", opset, [a, b], expected=_wide(a) @ _wide(b), **options)


def matmul_every_opset_and_element_type(rng):
    for opset in opsets("MatMul"):
        for element_type in element_types("MatMul", opset):
            rows, depth, columns = rng.shape(3, 1, 12)
            left, right = rng.pick(BATCHES)
            a = rng.tensor([*left, rows, depth], element_type)
            yield _matmul(a, rng.tensor([*right, depth, columns], element_type), opset)


def matmul_batches_broadcast(rng):
    for left, right in BATCHES:
        for rows in (1, 2, 7, 13):
            depth, columns = rng.int(1, 40), rng.pick([1, 8, 40, rng.int(1, 40)])
            yield _matmul(rng.tensor([*left, rows, depth]), rng.tensor([*right, depth, columns]))


def matmul_vectors_and_empty_tensors(rng):
    shapes = [
        ([5], [5]),
        ([5], [5, 3]),
        ([4, 5], [5]),
        ([5], [2, 5, 3]),
        ([2, 4, 5], [5]),
        ([0, 3], [3, 2]),
        ([2, 3], [3, 0]),
        ([7, 0], [0, 9]),
        ([0], [0]),
        ([0, 2, 3], [1, 3, 4]),
    ]
    for left, right in shapes:
        for constants in ([], [1]):
            yield _matmul(rng.tensor(left), rng.tensor(right), constants=constants)


def matmul_changing_shapes(rng):
    b = rng.tensor([33, 41])
    shapes = [[1, 33], [2, 9, 33], [33], [20, 33]]
    yield in_one_session(*(_matmul(rng.tensor(shape), b, constants=[1]) for shape in shapes))


def _gemm_operands(rng, opset, element_type):
    rows, depth, columns = rng.shape(3, 1, 18)
    is_integer = "int" in element_type
    ends = (0 if element_type.startswith("u") else -9, 9) if is_integer else ()
    factors = [None, 0.5, 2.0, 3.0] if is_integer else [None, None, 0.0, rng.float(-2, 2)]
    attrs = {name: rng.pick([None, 0, 1]) for name in ("transA", "transB")}
    attrs |= {"alpha": rng.pick(factors), "beta": rng.pick(factors)}
    attrs["broadcast"] = 1 if opset < 7 else None
    a, b = (rng.tensor(shape, element_type, *ends) for shape in ([rows, depth], [depth, columns]))
    shapes = [[], [1], [columns], [1, columns], [rows, 1], [rows, columns]]
    c = rng.tensor(rng.pick(shapes), element_type, *ends) if opset < 11 or rng.chance(0.8) else None
    alpha, beta = (1 if attrs[name] is None else attrs[name] for name in ("alpha", "beta"))
    y = alpha * (_wide(a) @ _wide(b)) + (0 if c is None else beta * _wide(c))
    return [a.T if attrs["transA"] else a, b.T if attrs["transB"] else b, c], attrs, y


def gemm_every_opset_and_element_type(rng):
    for opset in opsets("Gemm"):
        for element_type in element_types("Gemm", opset) + ["float32"] * 10:
            operands, attrs, y = _gemm_operands(rng, opset, element_type)
            yield case("Gemm", opset, operands, attrs, expected=y)


def fused_gemm(rng):
    activations = [
        (None, {}, lambda y: y),
        ("Relu", {"alpha": 9.0}, lambda y: np.maximum(y, 0)),
        ("LeakyRelu", {"alpha": 0.25}, lambda y: np.maximum(y, y / 4)),
        ("ThresholdedRelu", {"alpha": 0.5}, lambda y: y * (y > 0.5)),
        ("HardSigmoid", {"alpha": 0.5, "beta": 0.25}, lambda y: np.clip(y / 2 + 0.25, 0, 1)),
        ("Elu", {"alpha": 0.5}, lambda y: np.where(y < 0, np.expm1(y) / 2, y)),
        ("Celu", {"alpha": 0.5}, lambda y: np.where(y < 0, np.expm1(2 * y) / 2, y)),
        ("Selu", {"alpha": 0.5, "gamma": 2.0}, lambda y: np.where(y < 0, np.expm1(y), 2 * y)),
        ("Sigmoid", {}, lambda y: 1 / (1 + np.exp(-y))),
        ("Softplus", {}, lambda y: np.logaddexp(y, 0)),
        ("Softsign", {}, lambda y: y / (1 + np.abs(y))),
        ("Tanh", {}, np.tanh),
    ]
    for name, parameters, function in activations * 2:
        operands, attrs, y = _gemm_operands(rng, 13, "float32")
        attrs |= {"activation": name} | {f"activation_{key}": x for key, x in parameters.items()}
        yield case("com.microsoft.FusedGemm", 1, operands, attrs, expected=function(y))


def fused_matmul(rng):
    def stored(operand, turns_matrix, turns_batch):
        operand = np.swapaxes(operand, -1, -2) if turns_matrix else operand
        return np.moveaxis(operand, -2, 0) if turns_batch else operand

    for flags in np.ndindex(2, 2, 2, 2):
        batch = rng.shape(rng.int(1 if any(flags[2:]) else 0, 2), 2, 3)
        rows, depth, columns = rng.shape(3, 1, 12)
        a, b = rng.tensor([*batch, rows, depth]), rng.tensor([*batch, depth, columns])
        attrs = dict(zip(["transA", "transB", "transBatchA", "transBatchB"], flags, strict=True))
        operands = [stored(a, *flags[::2]), stored(b, *flags[1::2])]
        expected = 0.5 * (_wide(a) @ _wide(b))
        attrs["alpha"] = 0.5
        yield case("com.microsoft.FusedMatMul", 1, operands, attrs, expected=expected)
