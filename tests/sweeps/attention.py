"""The standard's Attention and FlexAttention, against their formulas in double precision."""

import numpy as np
from _attention import (
    LENGTHS,
    PAST_LENGTHS,
    ahead,
    capped,
    packed,
    scores_of,
    softmax,
    sometimes,
    weighted,
    wide,
)
from sweep import case, element_types, in_one_session, node, opsets

from onnx import helper


def _bias(mask, keys):
    if mask is None:
        return 0
    terms = np.where(mask, 0, -np.inf) if mask.dtype == bool else wide(mask)
    pads = [(0, 0)] * (mask.ndim - 1) + [(0, keys - mask.shape[-1])]
    return np.pad(terms, pads, constant_values=-np.inf)


def _oracle(attrs, query, key, value, mask, past_key, past_value, lengths):
    offsets = 0 if lengths is None else lengths - query.shape[2]
    if past_key is not None:
        offsets = past_key.shape[2]
        key, value = np.concatenate([past_key, key], 2), np.concatenate([past_value, value], 2)
    keys = key.shape[2]
    distance = ahead(query.shape[2], keys, offsets)
    left, right = (attrs.get(f"{side}_window_size", -1) for side in ("left", "right"))
    right = 0 if attrs.get("is_causal") else right
    is_seen = ((left < 0) | (-distance <= left)) & ((right < 0) | (distance <= right))
    if lengths is not None:
        is_seen &= np.arange(keys) < lengths.reshape(-1, 1, 1, 1)
    stages = [scores_of(query, key, attrs.get("scale"))]
    stages.append(capped(stages[-1], attrs.get("softcap")))
    stages.append(np.where(is_seen, stages[-1] + _bias(mask, keys), -np.inf))
    stages.append(softmax(stages[-1]))
    return [weighted(stages[-1], value), key, value, stages[attrs.get("qk_matmul_output_mode", 0)]]


def _attributes(rng, opset):
    attrs = {"is_causal": rng.int(0, 1), "qk_matmul_output_mode": rng.int(0, 3)}
    attrs |= {"scale": sometimes(rng, rng.float(0.1, 1)), "softcap": sometimes(rng, 2.0, 0.3)}
    if opset >= 25:
        attrs["left_window_size"] = rng.pick([-1, 0, 2, 66])
        attrs["right_window_size"] = -1 if attrs["is_causal"] else rng.pick([-1, 0, 3])
    return attrs


def _mask(rng, opset, scores_shape, element_type):
    *outer, queries, keys = scores_shape
    shape = [rng.pick([1, dim]) for dim in outer][rng.int(0, 2) :]
    shape += [queries, rng.int(2, keys) if opset >= 24 and keys > 2 and rng.chance(0.3) else keys]
    if rng.chance():
        return rng.tensor(shape, "bool")
    return rng.with_specials(rng.tensor(shape, element_type), [-np.inf, 0])


def _onnxruntime_fault(attrs, element_type, hides_scores, is_single_query_after_past):
    if hides_scores:
        return "it gives the lowest float for a hidden score, and not -infinity"
    if attrs["is_causal"] and is_single_query_after_past:
        return "after a past, it lets a single query see all new keys"
    if element_type == "float16":
        return "it rounds the scores and the weights to float16"
    return None


def _case(rng, opset, attrs, element_type, batch, queries, keys, past):
    shared, group, depth, value_depth = rng.int(1, 2), rng.pick([1, 2, 5]), *rng.ints(2, 1, 9)
    heads = shared * group

    def operand(count, length, size):
        return None if length is None else rng.tensor([batch, count, length, size], element_type)

    mask = _mask(rng, opset, [batch, heads, queries, keys + (past or 0)], element_type)
    has_lengths = opset >= 24 and past is None and rng.chance(0.4)
    inputs = [
        operand(heads, queries, depth),
        operand(shared, keys, depth),
        operand(shared, keys, value_depth),
        sometimes(rng, mask),
        operand(shared, past, depth),
        operand(shared, past, value_depth),
        rng.tensor([batch], "int64", 0, keys) if has_lengths else None,
    ]
    expected = _oracle(attrs, *inputs)
    if rng.chance():
        attrs = attrs | {"q_num_heads": heads, "kv_num_heads": shared}
        inputs[:3], expected[0] = map(packed, inputs[:3]), packed(expected[0])
    wanted = [True, past is not None, past is not None, rng.chance(0.4)]
    expected = tuple(each for each, flag in zip(expected, wanted, strict=True) if flag)
    inputs = inputs[: 7 if opset >= 24 else 6]
    # Windows and masks of numbers give -infinity in onnxruntime too.
    hides = attrs["is_causal"] or has_lengths or (inputs[3] is not None and mask.dtype == bool)
    hides_scores = wanted[3] and hides and np.isneginf(expected[-1]).any()
    fault = _onnxruntime_fault(
        attrs, element_type, hides_scores, bool(past) and queries == 1 < keys
    )
    options = {"outputs": wanted, "expected": expected, "onnxruntime_fault": fault}
    return case("Attention", opset, inputs, attrs, **options)


def every_opset_and_element_type(rng):
    for opset in opsets("Attention"):
        for element_type in element_types("Attention", opset, "T1") * 3 + ["float32"] * 30:
            past = sometimes(rng, rng.pick(PAST_LENGTHS))
            sizes = rng.int(1, 2), rng.pick(LENGTHS), rng.pick(LENGTHS), past
            yield _case(rng, opset, _attributes(rng, opset), element_type, *sizes)


def several_blocks_of_queries_and_keys(rng):
    for queries, keys in [(130, 130), (2, 270), (20, 260)]:
        yield _case(rng, 25, _attributes(rng, 25), "float32", 1, queries, keys, None)


def empty_tensors(rng):
    for sizes in [(0, 2, 3, None), (2, 0, 3, None), (2, 5, 0, None), (2, 2, 0, 4), (1, 0, 0, 0)]:
        yield _case(rng, 24, _attributes(rng, 24), "float32", *sizes)


def a_prompt_and_then_single_tokens(rng):
    attrs, past, runs = {"is_causal": 1}, [rng.tensor([1, 2, 0, 8])] * 2, []
    for length in [6, 1, 1]:
        inputs = [*(rng.tensor([1, heads, length, 8]) for heads in (6, 2, 2)), None, *past]
        y, *past, _ = _oracle(attrs, *inputs, None)
        runs.append(case("Attention", 23, inputs, attrs, expected=(y, *past)))
    yield in_one_session(*runs)


def _modifier(operator, element_type):
    kind = helper.np_dtype_to_tensor_dtype(np.dtype(element_type))
    given, result = (helper.make_tensor_value_info(name, kind, None) for name in ("in", "out"))
    return helper.make_graph([node(operator, "in", "out")], operator, [given], [result])


def flex_attention(rng):
    for element_type in ["float32", "float16", "float64"]:
        precision = "float64" if element_type == "float64" else "float32"
        for has_score_mod, has_prob_mod in np.ndindex(2, 2):
            batch, shared, group, queries, keys, depth, value_depth = rng.ints(7, 1, 4)
            query = rng.tensor([batch, shared * group, queries, depth], element_type)
            key = rng.tensor([batch, shared, keys, depth], element_type)
            value = rng.tensor([batch, shared, keys, value_depth], element_type)
            attrs = {"scale": sometimes(rng, rng.float(0.1, 1))}
            scores = scores_of(query, key, attrs["scale"])
            if has_score_mod:
                attrs["score_mod"], scores = _modifier("Tanh", precision), np.tanh(scores)
            weights = softmax(scores)
            if has_prob_mod:
                attrs["prob_mod"], weights = _modifier("Sqrt", precision), np.sqrt(weights)
            y = weighted(weights, value)
            yield case("ai.onnx.preview.FlexAttention", 1, [query, key, value], attrs, expected=y)
