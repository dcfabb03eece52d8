"""The attention operators of com.microsoft, against their formulas in double precision."""

import numpy as np
from _attention import (
    LENGTHS,
    PAST_LENGTHS,
    ahead,
    capped,
    packed,
    rotary_tables,
    rotated,
    scores_of,
    softmax,
    sometimes,
    unpacked,
    weighted,
    wide,
)
from sweep import case

TYPES = ["float32"] * 4 + ["float16"]


def _appended(past, fresh, offsets, total):
    """Each batch entry's new rows go to its own offset, and zeros follow them."""
    present = np.zeros([*fresh.shape[:2], total, fresh.shape[3]], past.dtype)
    for b, offset in enumerate(offsets):
        present[b, :, :offset] = past[b, :, :offset]
        present[b, :, offset : offset + fresh.shape[2]] = fresh[b]
    return present


def _group_query_attributes(rng):
    shared = rng.int(1, 2)
    return {
        "num_heads": shared * rng.pick([1, 3, 5]),
        "kv_num_heads": shared,
        "scale": sometimes(rng, rng.float(0.1, 0.5)),
        "softcap": sometimes(rng, 2.0, 0.3),
        "local_window_size": sometimes(rng, rng.pick([1, 3, 66]), 0.3),
        "smooth_softmax": sometimes(rng, 1, 0.2),
        "do_rotary": rng.int(0, 1),
        "rotary_interleaved": rng.int(0, 1),
    }


def _group_query_case(rng, element_type, queries, offsets, room=0):
    """`room` is how many rows the cache has to spare, as where past and present share a buffer."""
    attrs = _group_query_attributes(rng)
    heads, shared = attrs["num_heads"], attrs["kv_num_heads"]
    batch, depth, total = len(offsets), rng.pick([16, 32]), max(offsets) + queries
    past, capacity = (total + room, total + room) if room else (max(offsets), total)

    def tensor(*shape):
        return rng.tensor(shape, element_type)

    fresh = query, key, value = [tensor(batch, n, queries, depth) for n in (heads, shared, shared)]
    pasts = [tensor(batch, shared, past, depth) for _ in range(2)]
    cos = sin = ids = None
    if attrs["do_rotary"]:
        cos, sin = rotary_tables(rng, [capacity + 9, rng.pick([8, depth // 2])], element_type)
        positions = np.add.outer(offsets, np.arange(queries))
        if total > queries and rng.chance(0.4):
            ids = positions = rng.tensor([batch, queries], "int64", 0, total)
        tables = cos[positions], sin[positions], attrs["rotary_interleaved"]
        query, key = rotated(query, *tables), rotated(key, *tables)
    key, value = (_appended(*p, offsets, capacity) for p in zip(pasts, (key, value), strict=True))

    bias = sometimes(rng, tensor(rng.pick([1, batch]), rng.pick([1, heads]), queries, total), 0.3)
    sinks = sometimes(rng, tensor(heads), 0.2)
    scores = capped(scores_of(query, key[:, :, :total], attrs["scale"]), attrs["softcap"])
    distance = ahead(queries, total, offsets)
    is_seen = (distance <= 0) & (-distance < (attrs["local_window_size"] or total))
    scores = np.where(is_seen, scores + (0 if bias is None else wide(bias)), -np.inf)
    sink = 0 if attrs["smooth_softmax"] else -np.inf
    weights = softmax(scores, sink if sinks is None else wide(sinks)[:, None, None])
    y = packed(weighted(weights, value[:, :, :total]))

    inputs = [packed(each) for each in fresh]
    if rng.chance(0.3):
        inputs = [np.concatenate(inputs, -1), None, None]
    inputs += pasts if past > 0 or rng.chance() else [None, None]
    inputs += [
        np.int32(offsets) + queries - 1,
        np.array(total, np.int32),
        cos,
        sin,
        ids,
        bias,
        sinks,
    ]
    return case("com.microsoft.GroupQueryAttention", 1, inputs, attrs, expected=(y, key, value))


def group_query_attention(rng):
    for element_type in TYPES * 4:
        yield _group_query_case(rng, element_type, rng.pick(LENGTHS), [0] * rng.int(1, 2))
        yield _group_query_case(rng, element_type, rng.pick(LENGTHS), [rng.pick(PAST_LENGTHS)])
        yield _group_query_case(rng, element_type, 1, [rng.pick(PAST_LENGTHS[1:4]), rng.int(1, 9)])


def group_query_attention_on_a_cache_of_fixed_size(rng):
    for queries, offset in [(5, 0), (1, 5), (4, 6)]:
        yield _group_query_case(rng, "float32", queries, [offset], room=3)


def _padding(rng, batch, queries, keys, forms):
    """A mask in one of its forms, and which keys it keeps: at least the first."""
    form, ends = rng.pick(forms), rng.tensor([batch], "int32", 1, keys)
    if form is None:
        return None, True
    if form == "ends":
        return ends, np.arange(keys) < ends.reshape(-1, 1, 1, 1)
    if form == "ends and starts":
        starts = ends // 2
        bounds = (each.reshape(-1, 1, 1, 1) for each in (starts, ends))
        is_kept = (np.arange(keys) >= next(bounds)) & (np.arange(keys) < next(bounds))
        return np.concatenate([ends, starts]), is_kept
    mask = rng.tensor([batch, keys] if form == "keys" else [batch, queries, keys], "int32", 0, 1)
    mask[..., 0] = 1
    return mask, mask.reshape(batch, 1, -1, keys) > 0


def _padded_attributes(rng):
    return {
        "num_heads": rng.int(1, 3),
        "scale": sometimes(rng, rng.float(0.1, 0.5)),
        "unidirectional": sometimes(rng, 1, 0.4),
        "mask_filter_value": sometimes(rng, -3.0, 0.3),
    }


def _padded_attention(rng, attrs, element_type, query, key, value, has_bias=True):
    """Draws a mask and a bias of the scores, and gives them with the result."""
    (batch, heads, queries, _), keys = query.shape, key.shape[2]
    forms = [None, "ends", "keys", "pairs"] + ["ends and starts"] * (not attrs["unidirectional"])
    mask, is_kept = _padding(rng, batch, queries, keys, forms)
    bias_shape = [rng.pick([1, batch]), rng.pick([1, heads]), queries, keys]
    bias = sometimes(rng, rng.tensor(bias_shape, element_type), 0.4 * has_bias)
    scores = scores_of(query, key, attrs["scale"]) + (0 if bias is None else wide(bias))
    scores += np.where(is_kept, 0, attrs["mask_filter_value"] or -10000)
    if attrs["unidirectional"]:
        scores = np.where(ahead(queries, keys, keys - queries) <= 0, scores, -np.inf)
    return mask, bias, packed(weighted(softmax(scores), value))


def _multi_head_case(rng, element_type, form):
    attrs = _padded_attributes(rng)
    heads, batch, queries, depth = (
        attrs["num_heads"],
        rng.int(1, 2),
        rng.pick(LENGTHS),
        rng.int(1, 9),
    )
    is_cross = form in ("cross", "earlier keys")
    keys, value_depth = rng.pick(LENGTHS) if is_cross else queries, depth
    if is_cross:
        attrs["unidirectional"] = None
    if form == "cross":
        value_depth = rng.int(1, 9)
    sizes = [(queries, depth), (keys, depth), (keys, value_depth)]
    operands = [rng.tensor([batch, heads, *size], element_type) for size in sizes]
    inputs = [packed(each) for each in operands] + [None]
    if form == "earlier keys":
        inputs[1:3] = operands[1:]
    elif form == "packed":
        inputs[:3] = np.stack(operands, 3).swapaxes(1, 2), None, None
    elif form == "packed keys":
        inputs[1:3] = np.stack(operands[1:], 3).swapaxes(1, 2), None
    elif rng.chance():
        biases = [rng.tensor([heads, 1, size], element_type) for _, size in sizes]
        operands = [wide(each) + wide(bias) for each, bias in zip(operands, biases, strict=True)]
        inputs[3] = np.concatenate([bias.ravel() for bias in biases])
    pasts, presents = [], []
    if form == "cache":
        pasts = list(rng.tensor([2, batch, heads, rng.pick(PAST_LENGTHS), depth], element_type))
        joined = (np.concatenate(pair, 2) for pair in zip(pasts, operands[1:], strict=True))
        operands[1:] = presents = [each.astype(element_type) for each in joined]
    mask, bias, y = _padded_attention(rng, attrs, element_type, *operands)
    inputs += [mask, bias, *pasts]
    return case("com.microsoft.MultiHeadAttention", 1, inputs, attrs, expected=(y, *presents))


def multi_head_attention(rng):
    for form in ["self", "cross", "cache", "cache", "earlier keys", "packed", "packed keys"]:
        for element_type in TYPES + ["float32"] * 2:
            yield _multi_head_case(rng, element_type, form)


def _projected(rng, attrs, element_type, product, widths, **options):
    """The mask, the past, the bias of the scores and the outputs, for a product [Q, K, V]."""
    parts = np.split(product, np.cumsum(widths)[:2], -1)
    query, *cache = (unpacked(part, attrs["num_heads"]) for part in parts)
    past = None
    if widths[1] == widths[2] and rng.chance():
        batch, heads, _, depth = query.shape
        past = rng.tensor([2, batch, heads, rng.pick(PAST_LENGTHS[:4]), depth], element_type)
        cache, options = np.concatenate([past, np.stack(cache)], 3), {"has_bias": False}
    mask, bias, y = _padded_attention(rng, attrs, element_type, query, *cache, **options)
    return mask, past, bias, (y,) if past is None else (y, cache)


def attention(rng):
    for element_type in TYPES * 6:
        attrs = _padded_attributes(rng)
        widths = [attrs["num_heads"] * rng.int(1, 8)] * 3
        if rng.chance(0.3):
            attrs["qkv_hidden_sizes"] = widths = [*widths[:2], attrs["num_heads"] * rng.int(1, 8)]
        x = rng.tensor([rng.int(1, 2), rng.pick(LENGTHS), 6], element_type)
        weights = rng.tensor([6, sum(widths)], element_type, -0.5, 0.5)
        offsets = rng.tensor([sum(widths)], element_type)
        product = (wide(x) @ wide(weights)).astype(element_type) + offsets
        *inputs, expected = _projected(rng, attrs, element_type, product, widths)
        inputs = [x, weights, offsets, *inputs]
        yield case("com.microsoft.Attention", 1, inputs, attrs, expected=expected)


def attention_with_a_mask_of_one_column(rng):
    for mask in ([[1]], [[0]], [[1], [0]]):
        x, weights, offsets = (rng.tensor(shape) for shape in ([2, 5, 6], [6, 12], [12]))
        query, key, value = (unpacked(p, 2) for p in np.split(wide(x) @ weights + offsets, 3, -1))
        y = packed(weighted(softmax(scores_of(query, key)), value))
        inputs = [x, weights, offsets, np.int32(mask)]
        yield case("com.microsoft.Attention", 1, inputs, {"num_heads": 2}, expected=y)


def quantized_attention(rng):
    for weight_type in ["uint8", "int8"] * 8:
        attrs = _padded_attributes(rng)
        widths = [attrs["num_heads"] * rng.int(1, 8)] * 3
        grid = rng.pick([[], [sum(widths)]])
        x, x_zero = (rng.tensor(s, "uint8") for s in ([rng.int(1, 2), rng.pick(LENGTHS), 6], []))
        # onnxruntime saturates on int8 weights of more than 7 bits.
        ends = (0, 255) if weight_type == "uint8" else (-63, 63)
        weights, zeros = (rng.tensor(s, weight_type, *ends) for s in ([6, sum(widths)], grid))
        x_scale, scales = (rng.tensor(s, "float32", 0.003, 0.006) for s in ([], grid))
        offsets = rng.tensor([sum(widths)])
        product = (wide(x) - x_zero) @ (wide(weights) - zeros) * x_scale * scales + offsets
        mask, past, _, expected = _projected(rng, attrs, "float32", product, widths, has_bias=False)
        inputs = [x, weights, offsets, x_scale, scales, mask, x_zero, zeros, past]
        yield case("com.microsoft.QAttention", 1, inputs, attrs, expected=expected)
