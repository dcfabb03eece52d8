"""The further parts of com.microsoft's attention that decoders use: caches that slide, that are
quantized or that beams share, norms of the heads, and scores as an output."""

import numpy as np
from _attention import (
    ahead,
    capped,
    packed,
    rotary_tables,
    rotated,
    scores_of,
    softmax,
    sometimes,
    weighted,
    wide,
)
from _codes import packed_codes
from sweep import case, graph_case, node

from onnx import TensorProto, helper

GROUP_QUERY = "com.microsoft.GroupQueryAttention"
MULTI_HEAD = "com.microsoft.MultiHeadAttention"
DECODER = "com.microsoft.DecoderMaskedMultiHeadAttention"
# onnxruntime does not infer the type of this output.
SCORES = {"y3": helper.make_tensor_type_proto(TensorProto.FLOAT, None)}
LOWEST = np.finfo(np.float32).min


def _rows_held(tokens, capacity, window):
    """Token by token: a full cache keeps only what the new token sees."""
    rows = 0
    for _ in range(tokens):
        rows = window if rows == capacity else rows + 1
    return rows


class Coding:
    """How a cache holds keys or values."""

    def __init__(self, rng, bits, mode, heads, depth):
        self.bits, self.scale = bits, None
        if bits:
            shape = [1] if mode == "PER_TENSOR" else [1, heads, 1, depth]
            self.scale = rng.tensor(shape, "float32", 3 / 2**bits, 6 / 2**bits)

    def _whole(self, x):
        half = 2 ** (self.bits - 1)
        return np.clip(np.rint(wide(x) / self.scale), -half, half - 1).astype(int)

    def seen(self, x):
        return self._whole(x) * wide(self.scale) if self.bits else x

    def stored(self, x):
        if self.bits == 4:
            return packed_codes(self._whole(x) + 8, 4)
        return self._whole(x).astype(np.int8) if self.bits else x


def _normalized(x, weights, epsilon):
    return wide(x) / np.sqrt((wide(x) ** 2).mean(-1, keepdims=True) + epsilon) * weights


def _step(rng, pasts, queries, *, window=None, slack=None, bits=0, norms=False, scores=0):
    """One step after `pasts` tokens of each entry. With `slack`, the cache slides."""
    kind = "float32" if bits or norms else rng.pick(["float32"] * 3 + ["float16"])
    batch, shared, depth = len(pasts), rng.int(1, 2), 32 if bits == 4 else 16
    heads, total = shared * rng.int(1, 3), max(pasts) + queries
    mode = rng.pick(["PER_TENSOR", "PER_CHANNEL"]) if bits else None
    codings = [Coding(rng, bits, mode, shared, depth) for _ in range(2)]
    attrs = {
        "num_heads": heads,
        "kv_num_heads": shared,
        "local_window_size": window,
        "sliding_window_cache": None if slack is None else 1,
        "softcap": sometimes(rng, 2.0, 0.3),
        "do_rotary": int(kind == "float32" and rng.chance()),
        "qk_output": scores or None,
        "kv_cache_bit_width": bits or None,
        "k_quant_type": mode,
        "v_quant_type": mode,
    }
    fresh = query, key, value = [
        rng.tensor([batch, count, queries, depth], kind) for count in (heads, shared, shared)
    ]
    weights = cos = sin = None
    if norms:
        weights = rng.tensor([2, depth])
        attrs |= {f"{each}_norm_epsilon": sometimes(rng, rng.float()) for each in ("qk", "q", "k")}
        usual = attrs["qk_norm_epsilon"] or 1e-6
        query = _normalized(query, weights[0], attrs["q_norm_epsilon"] or usual)
        key = _normalized(key, weights[1], attrs["k_norm_epsilon"] or usual)
    if attrs["do_rotary"]:
        cos, sin = rotary_tables(rng, [total + 20, depth // 2], kind)
        positions = np.add.outer(pasts, np.arange(queries))
        query, key = (rotated(x, cos[positions], sin[positions], 0) for x in (query, key))
    # Every token so far, at its position.
    histories = rng.tensor([2, batch, shared, total, depth], kind)
    for b, past in enumerate(pasts):
        histories[:, b, :, past : past + queries] = key[b], value[b]

    def cache(which, lengths, capacity):
        """With a mask of its rows that are in use."""
        rows = np.zeros([batch, shared, capacity, depth], kind)
        held = [n if slack is None else _rows_held(n, capacity, window) for n in lengths]
        for b, (length, count) in enumerate(zip(lengths, held, strict=True)):
            rows[b, :, :count] = histories[which, b, :, length - count : length]
        is_used = np.arange(capacity)[:, None] < np.reshape(held, [-1, 1, 1, 1])
        return codings[which].stored(rows), is_used

    bias = sometimes(rng, rng.tensor([rng.pick([1, batch]), heads, queries, total], kind), 0.4)
    sinks = sometimes(rng, rng.tensor([heads], kind), 0.3)
    key, value = (coding.seen(each) for coding, each in zip(codings, histories, strict=True))
    distance = ahead(queries, total, pasts)
    is_seen = (distance <= 0) & (-distance < (window or total))
    raw = capped(scores_of(query, key), attrs["softcap"]) + (0 if bias is None else wide(bias))
    sink = -np.inf if sinks is None else wide(sinks)[:, None, None]
    shares = softmax(np.where(is_seen, raw, -np.inf), sink)

    capacities = (max(pasts), total) if slack is None else (window + slack,) * 2
    inputs = [*map(packed, fresh), *(cache(i, pasts, capacities[0])[0] for i in (0, 1))]
    inputs += [np.int32(pasts) + queries - 1, np.array(total, np.int32), cos, sin, None, bias]
    inputs += [sinks, codings[0].scale, codings[1].scale, *(weights if norms else [])]
    names = ["" if each is None else f"x{i}" for i, each in enumerate(inputs)]
    feeds = {name: each for name, each in zip(names, inputs, strict=True) if name}
    nodes = [node(GROUP_QUERY, names, ["y", "c0", "c1"] + ["scores"] * bool(scores), attrs)]
    expected = {"y": packed(weighted(shares, value))}
    # The rows of a present that are not in use may hold anything.
    for i in (0, 1):
        present, feeds["used"] = cache(i, np.add(pasts, queries), capacities[1])
        nodes.append(node("Cast", f"c{i}", f"wide{i}", {"to": 1}))
        nodes.append(node("Where", f"used, wide{i}, zero", f"present{i}"))
        expected[f"present{i}"] = np.where(feeds["used"], present, 0).astype(np.float32)
    feeds["zero"] = np.array(0, np.float32)
    if scores:
        expected["scores"] = np.where(is_seen, raw, 0) if scores == 1 else shares
    opsets = {"": 21, "com.microsoft": 1}
    return graph_case(nodes, opsets, feeds, list(expected), expected=tuple(expected.values()))


def sliding_cache(rng):
    for window, slack in [(1, 0), (3, 0), (3, 2), (4, 5), (66, 3)]:
        capacity = window + slack
        for past in (0, 1, capacity - 1, capacity, capacity + 1, 2 * capacity + 3):
            for queries in (1, rng.pick([2, 5, capacity + 2])):
                yield _step(rng, [past], queries, window=window, slack=slack)
        yield _step(rng, [0, 0], capacity + 2, window=window, slack=slack)
        yield _step(rng, [2 * capacity, 1, capacity], 1, window=window, slack=slack)


def quantized_cache(rng):
    for bits in (4, 8):
        for pasts, queries in [([0, 0], 5), ([3], 1), ([7, 2], 1), ([70], 9)]:
            yield _step(rng, pasts, queries, bits=bits)
            yield _step(rng, pasts, queries, bits=bits, window=4, slack=rng.int(0, 2))


def norms_of_the_heads(rng):
    for pasts, queries in [([0, 0], 5), ([3], 1), ([7, 2], 1), ([4], 9)] * 2:
        yield _step(rng, pasts, queries, norms=True)


def scores_as_an_output(rng):
    for stage in (1, 2):
        for pasts, queries in [([0, 0], 5), ([3], 1), ([7, 2], 1), ([4], 9)]:
            yield _step(rng, pasts, queries, scores=stage, window=sometimes(rng, 3))


def _shared_case(rng, is_decoder, past, queries, beams):
    """The past and the present have one size. `beams` is None where there is no indirection."""
    batch, heads, depth = rng.int(1, 2) * (beams or 1), rng.int(1, 3), rng.int(1, 9)
    total, capacity = past + queries, past + queries + rng.int(0, 3)
    operands = rng.tensor([3, batch, heads, queries, depth])
    bias = sometimes(rng, rng.tensor([3, 1, heads, 1, depth]))
    query, *fresh = operands + (0 if bias is None else bias)
    pasts = rng.tensor([2, batch, heads, capacity, depth])
    presents = pasts.copy()
    presents[:, :, :, past:total] = fresh
    seen, table = presents[:, :, :, :total].copy(), None
    if beams:
        table = rng.tensor([batch // beams, beams, capacity], "int32", 0, beams - 1)
        for b, row in np.ndindex(batch, past if queries == 1 else 0):
            source = b // beams * beams + table.reshape(batch, -1)[b, row]
            seen[:, b, :, row] = pasts[:, source, :, row]
    mask = sometimes(rng, rng.tensor([batch, total], "int32", 0, 1), 0.3)
    added = sometimes(rng, rng.tensor([rng.pick([1, batch]), heads, queries, total]), 0.5)
    scores = scores_of(query, seen[0]) + (0 if added is None else added)
    if mask is not None:
        mask[:, 0] = 1
        scores += np.where(mask[:, None, None] > 0, 0, -10000)
    scores = np.where(ahead(queries, total, past) <= 0, scores, LOWEST)
    expected = packed(weighted(softmax(scores), seen[1])), *presents, scores

    bias, length = None if bias is None else bias.ravel(), np.int32([past])
    inputs, attrs = list(map(packed, operands)), {"num_heads": heads}
    if is_decoder:
        inputs += [mask, added, *pasts, length, np.int32([beams or 1]), table, bias]
        attrs |= {"past_present_share_buffer": 1, "output_qk": 1}
        operator = DECODER
    else:
        inputs += [bias, mask, added, *pasts, length, table]
        operator, attrs["unidirectional"] = MULTI_HEAD, 1
    fault = None
    if (beams or 1) > 1 and queries == 1 and added is not None and len(added) > 1:
        fault = "with beams, entry b gets the attention_bias of entry b / beams"
    return case(
        operator, 1, inputs, attrs, expected=expected, types=SCORES, onnxruntime_fault=fault
    )


def shared_cache(rng):
    for beams in (None, 1, 3):
        for past in (0, 1, 5, 70):
            yield _shared_case(rng, False, past, 1, beams)
            yield _shared_case(rng, False, past, rng.pick([2, 9]), beams)
            yield _shared_case(rng, True, past, 1, beams)


def decoder_masked_cross_attention(rng):
    """As in Whisper, it may be given the inputs of a shared cache, and has no use for them."""
    for keys, shares in [(1, 0), (5, 0), (70, 0), (5, 1)]:
        query, (key, value) = rng.tensor([2, 3, 1, 8]), rng.tensor([2, 2, 3, keys, 8])
        bias = rng.tensor([3, 1, 3, 1, 8])
        scores = scores_of(query + bias[0], key)
        expected = packed(weighted(softmax(scores), value)), scores
        unused = [np.int32([4]), np.int32([2]), np.zeros([1, 2, 9], np.int32)]
        inputs = [packed(query), key, value, None, None, None, None]
        inputs += [*(unused if shares else [None] * 3), bias.ravel()]
        attrs = {"num_heads": 3, "past_present_share_buffer": shares, "output_qk": 1}
        outputs = [True, False, False, True]
        yield case(DECODER, 1, inputs, attrs, outputs=outputs, expected=expected, types=SCORES)


def unidirectional_with_more_keys_than_queries(rng):
    query, (key, value) = rng.tensor([1, 2, 3, 4]), rng.tensor([2, 1, 2, 5, 4])
    scores = np.where(ahead(3, 5, 0) <= 0, scores_of(query, key), -np.inf)
    yield case(
        MULTI_HEAD,
        1,
        [packed(each) for each in (query, key, value)],
        {"num_heads": 2, "unidirectional": 1},
        expected=packed(weighted(softmax(scores), value)),
        onnxruntime_fault="it hides no key from the last query",
    )
