"""MoE and QMoE, against running each token through its experts in float64."""

import numpy as np
from _attention import softmax, sometimes, wide
from _codes import packed_codes
from sweep import case, in_one_session

ACTIVATIONS = ["relu", "gelu", "silu", "identity", "swiglu", "swiglu", "swiglu", "geglu"]


def _gelu(x):
    return x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))


def _activated(x, attrs):
    kind = attrs["activation_type"]
    if not kind.endswith("glu"):
        plain = {"relu": np.maximum(x, 0), "gelu": _gelu(x), "silu": x / (1 + np.exp(-x))}
        return plain.get(kind, x)
    gate, other = (x[::2], x[1::2]) if attrs["swiglu_fusion"] == 1 else np.split(x, 2)
    if kind == "geglu":
        return _gelu(gate) * other
    limit = attrs["swiglu_limit"] or np.inf
    gate, other = np.minimum(gate, limit), np.clip(other, -limit, limit)
    alpha, beta = attrs["activation_alpha"] or 1, attrs["activation_beta"] or 0
    return gate / (1 + np.exp(-alpha * gate)) * (other + beta)


class Layer:
    """The inputs of one product, and the matrices [experts, columns, depth] that they stand for."""

    def __init__(self, rng, kind, shape, bits, block):
        experts, columns, depth = shape
        self.bias = sometimes(rng, rng.tensor([experts, columns], kind), 0.7)
        self.zero_points = None
        if bits is None:
            self.matrices = rng.tensor(shape, kind, -(depth**-0.5), depth**-0.5)
            self.inputs = [self.matrices, self.bias]
            return
        grid = [experts, columns, depth // block] if block else [experts, columns]
        codes, zeros = (rng.tensor(each, "uint8", 0, 2**bits - 1) for each in (shape, grid))
        step = 2.0 ** (1 - bits) * depth**-0.5
        scales = rng.tensor(grid, kind, -step, step)
        if rng.chance():
            self.zero_points = packed_codes(zeros, bits)
        else:
            zeros = np.full(grid, 2 ** (bits - 1))
        zero, scale = (
            np.repeat(wide(each).reshape(experts, columns, -1), block or depth, 2)
            for each in (zeros, scales)
        )
        self.matrices = (codes - zero) * scale
        self.inputs = [packed_codes(codes, bits), scales, self.bias]

    def __call__(self, expert, x):
        return wide(self.matrices[expert]) @ x + (0 if self.bias is None else self.bias[expert])


class Mixture:
    def __init__(self, rng, kind, activation, hidden, inner, bits=(None, None), block=None):
        self.kind, self.hidden, self.experts = kind, hidden, rng.pick([1, 3, 5, 8])
        self.is_quantized = bits[0] is not None
        is_gated = activation.endswith("glu")
        self.attrs = {
            "k": rng.int(1, min(self.experts, 3)),
            "activation_type": activation,
            "normalize_routing_weights": int(rng.chance(0.7)),
            "swiglu_fusion": rng.pick([1, 1, 1, 2]) if is_gated else None,
            "swiglu_limit": sometimes(rng, 0.5),
            "activation_alpha": sometimes(rng, 1.702),
            "activation_beta": sometimes(rng, 1.0),
        }
        if self.is_quantized:
            self.attrs |= {"expert_weight_bits": bits[0], "block_size": block}
            self.attrs["fc2_expert_weight_bits"] = None if bits[0] == bits[1] else bits[1]
        shapes = [self.experts, inner * (1 + is_gated), hidden], [self.experts, hidden, inner]
        self.layers = [Layer(rng, kind, *each, block) for each in zip(shapes, bits, strict=True)]
        self.has_shares = self.is_quantized and rng.chance(0.3)
        self.constants = rng.pick([range(2, 13)] * 3 + [[], [2, 4, 6], [3, 5, 11]])

    def _token(self, x, scores, shares):
        best = np.argsort(-scores)[: self.attrs["k"]]
        if self.attrs["normalize_routing_weights"]:
            shares = shares / shares[best].sum()
        first, second = self.layers
        return sum(shares[e] * second(e, _activated(first(e, x), self.attrs)) for e in best)

    def _onnxruntime_fault(self):
        drops_experts = self.attrs["k"] < self.experts and not self.has_shares
        if self.is_quantized and drops_experts and not self.attrs["normalize_routing_weights"]:
            return "its QMoE normalizes the routing weights unasked, unlike its MoE"
        first = self.layers[0]
        is_older = first.inputs[0].shape[1] != first.matrices.shape[1]
        if is_older and self.attrs.get("expert_weight_bits") == 4 and 2 in self.constants:
            return "it misreads 4-bit weights of the older shape, if they are constants"
        if (self.attrs.get("block_size") or 0) < 32:
            return None
        bits = self.attrs["expert_weight_bits"]
        if bits == 2 and any(layer.matrices.shape[1] % 128 == 0 for layer in self.layers):
            return "it multiplies 2-bit blocks through tables of 8 bits"
        if bits == 8 and {2, 3, 5, 6} <= set(self.constants):
            return "with constant 8-bit blocks, it rounds the activations to 8 bits"
        return None

    def case(self, rng, *leading):
        x = rng.tensor([*leading, self.hidden], self.kind)
        rows = wide(x).reshape(-1, self.hidden)
        # No two scores of a token are equal.
        ranks = np.argsort(rng.tensor([len(rows), self.experts]))
        scores = (ranks * 0.5 - 1).astype(x.dtype)
        given = rng.tensor(scores.shape, self.kind, 0.1, 1) if self.has_shares else None
        shares = wide(given) if self.has_shares else softmax(wide(scores))
        y = np.array([self._token(*each) for each in zip(rows, wide(scores), shares, strict=True)])
        inputs = [x, scores, *self.layers[0].inputs, *self.layers[1].inputs]
        options = {"expected": y.reshape(x.shape), "onnxruntime_fault": self._onnxruntime_fault()}
        if self.is_quantized:
            inputs += [None] * 3 + [layer.zero_points for layer in self.layers] + [None, given]
            # The numbers are about 1, and each product rounds its activations to 16 bits.
            options["tolerance"] = {"rtol": 1e-4, "atol": 5e-5, "arithmetic": True}
        constants = [i for i in self.constants if i < len(inputs) and inputs[i] is not None]
        name = "com.microsoft.QMoE" if self.is_quantized else "com.microsoft.MoE"
        return case(name, 1, inputs, self.attrs, constants=constants, **options)


def _leading(rng):
    return rng.pick([[1], [1, 1], [3], [2, 5], [37]])


def floats(rng):
    for activation in ACTIVATIONS:
        for kind in ["float32"] * 3 + ["float16"]:
            mixture = Mixture(rng, kind, activation, rng.int(1, 40), rng.int(1, 40))
            yield mixture.case(rng, *_leading(rng))


def a_scale_for_each_column(rng):
    for bits in (2, 4, 8):
        for activation in ACTIVATIONS:
            sizes = (rng.int(1, 20) * 8 // bits for _ in range(2))
            yield Mixture(rng, "float32", activation, *sizes, (bits, bits)).case(
                rng, *_leading(rng)
            )


def a_scale_for_each_block(rng):
    for bits in [(2, 2), (4, 4), (4, 4), (8, 8), (2, 4)]:
        for block in (16, 32, 64):
            for kind in ("float32", "float32", "float16"):
                sizes = block * rng.int(1, 3), block * rng.int(1, 2)
                mixture = Mixture(rng, kind, rng.pick(ACTIVATIONS), *sizes, bits, block)
                yield mixture.case(rng, *_leading(rng))


def the_shapes_of_older_models(rng):
    """The weights lie as ever, but their last two dimensions have changed places."""
    for bits in (None, 4, 8):
        for activation in ("gelu", "swiglu"):
            mixture = Mixture(rng, "float32", activation, 24, 10, (bits, bits))
            for layer in mixture.layers:
                experts, columns, depth = layer.matrices.shape
                layer.inputs[0] = layer.inputs[0].reshape(experts, depth, -1)
                layer.inputs[-1] = layer.bias = rng.tensor([experts, columns])
            yield mixture.case(rng, 3)


def changing_and_empty_shapes(rng):
    for bits, block in [((None, None), None), ((4, 4), 32)]:
        mixture = Mixture(rng, "float32", "swiglu", 64, 32, bits, block)
        yield in_one_session(*(mixture.case(rng, 1, tokens) for tokens in (20, 1, 0, 3)))
