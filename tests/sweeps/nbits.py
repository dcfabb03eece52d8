"""MatMulNBits, MatMulBnb4 and GatherBlockQuantized, against dequantizing in float64."""

import math

import numpy as np
from _codes import packed_codes
from _operands import wide
from sweep import case, graph_case, i64, in_one_session, node

MATMUL = "com.microsoft.MatMulNBits"
BNB4 = "com.microsoft.MatMulBnb4"
GATHER = "com.microsoft.GatherBlockQuantized"

FP4 = np.array([0, 1 / 192, 2 / 3, 1, 1 / 3, 1 / 2, 1 / 6, 1 / 4])
NF4_BELOW_ZERO = [-1, -0.6961928, -0.5250731, -0.3949175, -0.2844414, -0.1847734, -0.09105]
NF4_ABOVE_ZERO = [0.0795803, 0.1609302, 0.2461123, 0.3379152, 0.4407098, 0.562617, 0.7229568, 1]
CODEBOOKS = [np.concatenate([FP4, -FP4]), np.array([*NF4_BELOW_ZERO, 0, *NF4_ABOVE_ZERO])]


class Weights:
    """MatMulNBits's attributes and inputs, and the N x K matrix that they stand for."""

    def __init__(self, rng, k, n, bits=4, block=32, zero_points=None, kind="float32", order=None):
        blocks = math.ceil(k / block)
        codes = rng.tensor([n, blocks * block], "uint8", 0, 2**bits - 1)
        scales = rng.tensor([n, blocks], kind, -(2.0**-bits), 2.0**-bits)
        zeros, given = np.full([n, blocks], 2 ** (bits - 1)), None
        if zero_points == "packed":
            zeros = rng.tensor([n, blocks], "uint8", 0, 2**bits - 1)
            given = packed_codes(zeros, bits)
        elif zero_points == "float":
            zeros = given = rng.tensor([n, blocks], kind, 0, 2**bits - 1)
        block_of = np.arange(k) // block if order is None else order[:k]
        self.matrix = (codes[:, :k].astype(float) - zeros[:, block_of]) * scales[:, block_of]
        self.attrs = {"K": k, "N": n, "bits": bits, "block_size": block}
        self.inputs = [
            packed_codes(codes, bits).reshape(n, blocks, block * bits // 8),
            scales,
            given,
        ]
        self.order = order
        self.constants = rng.pick([[1, 2, 3, 4, 5]] * 3 + [[5], [1, 5], [2, 3]])

    def product(self, a, bias=None, level=None, **options):
        """The tolerance is five standard deviations of what rounding A adds to a sum."""
        y = wide(a) @ self.matrix.T + (0 if bias is None else wide(bias))
        step = 0 if level == 1 else 1 / 127 if level == 4 else 1 / 32767
        largest = np.abs(wide(a)[np.isfinite(a)]).max(initial=0)
        norm = np.linalg.norm(self.matrix, axis=1).max(initial=0)
        atol = float(largest * norm * (5 * step / math.sqrt(12) + 1e-6))
        tolerance = {"rtol": 1e-5 if a.dtype == np.float32 else 2e-3, "atol": atol}
        inputs, attrs = [a, *self.inputs, self.order, bias], self.attrs | {"accuracy_level": level}
        options |= {"expected": y, "tolerance": tolerance, "constants": self.constants}
        return case(MATMUL, 1, inputs, attrs, **options)


def every_format(rng):
    for bits in (2, 4, 8):
        for zero_points in (None, "packed", "float"):
            for block, rows in zip(
                (16, 32, 64, 256), rng.np.permutation([1, 3, 8, 13]), strict=True
            ):
                k, n = rng.pick([block, 3 * block, rng.int(1, 300)]), rng.pick([1, 16, 21, 50])
                weights = Weights(rng, k, n, bits, block, zero_points)
                if rng.chance(0.3):
                    weights.inputs[1:] = [x if x is None else x.ravel() for x in weights.inputs[1:]]
                yield weights.product(rng.tensor([rows, k]), rng.pick([None, rng.tensor([n])]))


def every_accuracy_level(rng):
    for level in range(5):
        for bits in (2, 4, 8):
            for rows in (1, 9):
                zero_points, block = rng.pick([None, "packed"]), rng.pick([16, 32, 128])
                weights = Weights(rng, 150, 19, bits, block, zero_points)
                weights.constants = [1, 2, 3, 5]
                yield weights.product(rng.tensor([rows, 150]), rng.tensor([19]), level)


def halves(rng):
    for kind in ("float16", "float16", "bfloat16"):
        for zero_points in (None, "packed", "float"):
            weights = Weights(rng, 96, 20, 4, 32, zero_points, kind)
            a = rng.tensor([rng.pick([1, 10]), 96], kind)
            yield weights.product(a, rng.tensor([20], kind))


def rows_in_any_block(rng):
    for bits in (2, 4, 8):
        for zero_points in (None, "packed", "float"):
            is_heeded = bits == 4 and zero_points != "packed"
            fault = None if is_heeded else "any g_idx spoils 2-bit codes, and packed zero points"
            in_order = np.arange(96, dtype=np.int32) // 32
            for order in (in_order, rng.np.permutation(in_order)):
                weights = Weights(rng, 96, 18, bits, 32, zero_points, order=order)
                yield weights.product(rng.tensor([rng.pick([1, 5]), 96]), onnxruntime_fault=fault)


def changing_and_empty_shapes(rng):
    weights = Weights(rng, 40, 17)
    shapes = [[3, 90, 40], [40], [2, 0, 40], [1, 1, 40], [2, 1, 3, 40]]
    yield in_one_session(*(weights.product(rng.tensor(shape, low=-1, high=1)) for shape in shapes))
    yield Weights(rng, 0, 5).product(rng.tensor([2, 0]), rng.tensor([5]))
    yield Weights(rng, 16, 0).product(rng.tensor([2, 16]))


def omitted_weights_leave_the_bias(rng):
    for shape in ([0, 2, 16], [5, 0, 16], [0, 0, 0]):
        weights = Weights(rng, 64, 5)
        weights.matrix *= 0
        weights.inputs[:2] = [rng.tensor(shape, "uint8"), rng.tensor([0])]
        yield weights.product(rng.tensor([3, 64]), rng.pick([None, rng.tensor([5])]))


def activations_of_any_magnitude(rng):
    for rows in (2, 9):
        weights = Weights(rng, 64, 16, zero_points="float")
        for factor in (0, 1e-30, 1e30):
            yield weights.product(rng.tensor([rows, 64]) * np.float32(factor))
        for special in (np.nan, np.inf):
            a = rng.tensor([rows, 64])
            a[1, 40] = special
            yield weights.product(a)


def bitsandbytes(rng):
    for quant_type, codebook in enumerate(CODEBOOKS):
        for k, n, block in ((64, 32, 64), (33, 21, 16), (7, 3, 32), (128, 40, 256), (50, 17, 16)):
            kind, is_transposed = rng.pick(["float32"] * 3 + ["float16"]), rng.chance(0.7)
            codes = rng.tensor([k * n + k * n % 2], "uint8", 0, 15)
            scales = rng.tensor([math.ceil(k * n / block)], kind, 0.1, 1)
            matrix = (codebook[codes[: k * n]] * scales.repeat(block)[: k * n]).reshape(n, k)
            matrix = matrix.T if is_transposed else matrix
            a = rng.tensor([*rng.pick([[1], [2, 5]]), len(matrix)], kind)
            attrs = {"K": k, "N": n, "block_size": block, "quant_type": quant_type}
            attrs["transB"] = None if is_transposed else 0
            inputs = [a, codes[::2] << 4 | codes[1::2], scales]
            fault = None if is_transposed else "its CPU kernel does not follow transB=0"
            yield case(BNB4, 1, inputs, attrs, expected=wide(a) @ matrix, onnxruntime_fault=fault)


def _gather(rng, table, inputs, attrs):
    """Indices out of range pick zeros."""
    axis = attrs.get("gather_axis", 0) % table.ndim
    length = table.shape[axis]
    shape = rng.pick([[], [7], [2, 3], [0]])
    indices = rng.tensor(shape, rng.pick(["int32", "int64"]), -length - 1, length)
    padded = np.concatenate([table, np.zeros_like(table.take([0], axis))], axis)
    y = padded.take(np.where((indices >= -length) & (indices < length), indices % length, -1), axis)
    data, scales, *zero_points = inputs
    constants = rng.pick([[0, 2, 3]] * 3 + [[]])
    inputs, y = [data, indices, scales, *zero_points], y.astype(np.float32).astype(scales.dtype)
    return case(GATHER, 1, inputs, attrs, expected=y, constants=constants)


def _spread(values, block, axis, shape):
    return values.astype(float).repeat(block, axis).take(range(shape[axis]), axis)


def gathered_4_bit_integers(rng):
    for kind in ("int4", "uint4") * 10:
        shape, block = rng.shape(rng.pick([1, 2, 2, 3, 3]), 2, 5), rng.pick([16, 32])
        axis = rng.axis(len(shape))
        shape[axis] = rng.pick([16, 37, 64])
        blocks = list(shape)
        blocks[axis] = math.ceil(shape[axis] / block)
        codes, scales = (
            rng.tensor(shape, kind),
            rng.tensor(blocks, rng.pick(["float32", "float16"])),
        )
        zeros = rng.pick([None, rng.tensor(blocks, kind)])
        table = codes.astype(float) - (0 if zeros is None else _spread(zeros, block, axis, shape))
        attrs = {"gather_axis": rng.axis(len(shape)), "quantize_axis": axis, "block_size": block}
        yield _gather(
            rng, table * _spread(scales, block, axis, shape), [codes, scales, zeros], attrs
        )


def gathered_bytes(rng):
    for bits in (2, 4, 8):
        for zero_points in (None, "packed") * 3:
            k, block = rng.pick([16, 48, 100]), rng.pick([16, 32])
            weights = Weights(rng, k, 5, bits, block, zero_points, rng.pick(["float32", "float16"]))
            codes, *rest = weights.inputs
            codes = codes.reshape(5, -1)[:, : k * bits // 8]
            yield _gather(rng, weights.matrix, [codes, *rest], {"bits": bits, "block_size": block})


def gathered_small_floats(rng):
    for kind in ("float8e4m3fn", "float8e4m3fnuz", "float8e5m2", "float8e5m2fnuz", "float4e2m1"):
        for block in (0, 16):
            codes = rng.tensor([5, 40], kind)
            scales = rng.tensor([rng.pick([1, 5]), 3 if block else 1])
            table = codes.astype(float) * _spread(scales, block or 40, 1, codes.shape)
            yield _gather(rng, table, [codes, scales], {"block_size": block})


def an_embedding_table_that_is_tied_to_the_last_layer(rng):
    for bits in (2, 4, 8):
        for zero_points, kind in ((None, "float32"), ("packed", "float32"), ("packed", "float16")):
            weights = Weights(rng, 96, 21, bits, 32, zero_points, kind)
            constants = dict(zip(("codes", "scales", "zeros"), weights.inputs, strict=True))
            constants = {name: x for name, x in constants.items() if x is not None}
            parts = list(constants)
            constants["shape"] = i64([21, rng.pick([-1, 12 * bits])])
            nodes = [
                node("Reshape", "codes, shape", "table"),
                node(GATHER, ["table", "ids", *parts[1:]], "x", {"bits": bits, "block_size": 32}),
                node(MATMUL, ["a", *parts], "y", weights.attrs | {"accuracy_level": 1}),
            ]
            ids, a = i64([[0, 20, -3, 17, 21]]), rng.tensor([2, 96], kind)
            x = weights.matrix[ids % 21] * (ids < 21)[..., None]
            inputs, expected = {"ids": ids, "a": a, **constants}, (x, wide(a) @ weights.matrix.T)
            yield graph_case(
                nodes, 21, inputs, ["x", "y"], expected=expected, constants=list(constants)
            )
