"""LinearAttention and CausalConvWithState, against their recurrences in double precision."""

import numpy as np
from _attention import for_each_head, packed, sometimes, wide
from sweep import case

TYPES = ["float32"] * 4 + ["float16", "bfloat16"]


def _domain(rng, element_type):
    return ("com.microsoft.", 1) if element_type == "float32" and rng.chance() else ("", 27)


def _recur(query, key, value, state, decay, beta):
    """Takes [batch, heads, length, depth]. The state has a row for each element of a key."""
    y = np.zeros([*query.shape[:3], value.shape[3]])
    for t in range(query.shape[2]):
        k, v = wide(key[:, :, t, :, None]), wide(value[:, :, t, None, :])
        if decay is not None:
            state = state * np.exp(wide(decay[:, :, t, :, None]))
        if beta is not None:
            v = wide(beta[:, :, t, :, None]) * (v - k.swapaxes(2, 3) @ state)
        state = state + k * v
        y[:, :, t : t + 1] = wide(query[:, :, t : t + 1]) @ for_each_head(state, query.shape[1])
    return y, state


def linear_attention(rng):
    for rule in ["linear", "gated", "delta", "gated_delta"]:
        for element_type in TYPES * 2:
            batch, shared, group = rng.ints(3, 1, 2)
            length, depth, value_depth = rng.int(0, 6), rng.int(2, 9), rng.pick([1, 3, 8, 13, 16])
            attrs = {"q_num_heads": shared * group, "kv_num_heads": shared, "update_rule": rule}
            attrs["scale"] = sometimes(rng, rng.float(0.1, 1))
            query = rng.tensor([batch, shared * group, length, depth], element_type)
            key = rng.tensor([batch, shared, length, depth], element_type, -0.5, 0.5)
            value = rng.tensor([batch, shared, length, value_depth], element_type)
            state = rng.tensor([batch, shared, depth, value_depth], element_type)
            decay = rng.tensor([batch, shared, length, rng.pick([1, depth])], element_type, -1, 0)
            beta = rng.tensor([batch, rng.pick([1, shared]), length, 1], element_type, 0, 1)
            gates = [decay if "gated" in rule else None, beta if "delta" in rule else None]
            has_state = rng.chance()
            y, present = _recur(query, key, value, wide(state) * has_state, *gates)
            inputs = [None if x is None else packed(x) for x in (query, key, value, *gates)]
            inputs.insert(3, state if has_state else None)
            expected = packed(y) * (attrs["scale"] or depth**-0.5), present
            domain, opset = _domain(rng, element_type)
            yield case(f"{domain}LinearAttention", opset, inputs, attrs, expected=expected)


def values_that_share_queries_and_keys(rng):
    for query_heads, key_heads, heads in [(2, 2, 4), (2, 4, 4), (4, 1, 2), (2, 3, 6)]:
        for decay_width in (1, 3):
            query, key = (
                rng.tensor([2, n, 4, 3], "float32", -1, 1) for n in (query_heads, key_heads)
            )
            value, state = rng.tensor([2, heads, 4, 5]), rng.tensor([2, heads, 3, 5])
            decay = rng.tensor([2, heads, 4, decay_width], "float32", -1, 0)
            beta = rng.tensor([2, heads, 4, 1], "float32", 0, 1)
            spread = for_each_head(query, max(heads, query_heads)), for_each_head(key, heads)
            y, present = _recur(*spread, value, wide(state), decay, beta)
            inputs = [*map(packed, (query, key, value)), state, packed(decay), packed(beta)]
            attrs = {"q_num_heads": query_heads, "kv_num_heads": heads}
            expected = packed(y) * 3**-0.5, present
            yield case("com.microsoft.LinearAttention", 1, inputs, attrs, expected=expected)


def causal_convolution(rng):
    for element_type in TYPES * 5:
        batch, channels, length, taps = rng.int(1, 2), rng.int(1, 4), rng.int(0, 11), rng.int(1, 5)
        x = rng.tensor([batch, channels, length], element_type)
        weights = rng.tensor([channels, 1, taps], element_type)
        bias = sometimes(rng, rng.tensor([channels], element_type))
        state = sometimes(rng, rng.tensor([batch, channels, taps - 1], element_type))
        history = np.zeros([batch, channels, taps - 1]) if state is None else wide(state)
        joined = np.concatenate([history, wide(x)], 2)
        y = sum(joined[..., i : i + length] * wide(weights[..., i]) for i in range(taps))
        y += 0 if bias is None else wide(bias)[:, None]
        attrs = {"activation": rng.pick([None, "none", "silu", "swish"])}
        if attrs["activation"] in ("silu", "swish"):
            y /= 1 + np.exp(-y)
        domain, opset = _domain(rng, element_type)
        inputs, expected = [x, weights, bias, state], (y, joined[..., length:])
        yield case(f"{domain}CausalConvWithState", opset, inputs, attrs, expected=expected)
