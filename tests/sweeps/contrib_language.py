"""onnxruntime's small operators for language models, against plain loops and formulas."""

import numpy as np
from _operands import wide
from _quantized import BYTES, dequantized, scales
from sweep import EXACT, case, f32, i64

FLOATS = ["float32", "float32", "float16"]


def _sigmoid(x):
    return 1 / (1 + np.exp(-wide(x)))


def quantized_embed_layer_normalization(rng):
    for element_type in BYTES * 5:
        batch, length, width = rng.int(1, 3), rng.int(1, 6), rng.pick([4, 19])
        shapes = [[9, width], [7, width], [2, width], [width], [width]]
        one = rng.pick([[], [1]])
        weights = [
            (rng.tensor(shape, element_type), scales(rng, one), rng.tensor(one, element_type))
            for shape in shapes
        ]
        words, places, segments, scale, bias = (wide(dequantized(*each)) for each in weights)
        ids, segment_ids = (rng.tensor([batch, length], "int32", 0, last) for last in (8, 1))
        total = words[ids] + places[:length]
        if rng.chance():
            total += segments[segment_ids]
        else:
            segment_ids, weights[2] = None, (None, None, None)
        counts = rng.tensor([batch], "int32", 0, length)
        mask = (np.arange(length) < counts[:, None]).astype(np.int32)
        if rng.chance(0.3):
            mask, counts = None, counts * 0
        total -= total.mean(-1, keepdims=True)
        y = total / np.sqrt(total.var(-1, keepdims=True) + 0.25) * scale + bias
        tables, all_scales, zeros = zip(*weights, strict=True)
        inputs = [ids, segment_ids, *tables, mask, *all_scales, *zeros]
        operator = "com.microsoft.QEmbedLayerNormalization"
        yield case(operator, 1, inputs, {"epsilon": 0.25}, expected=(y, counts))


def gated_add(rng):
    for element_type in FLOATS * 2:
        shape = rng.shape(rng.int(1, 3), 1, 9)
        x, y, gate = (rng.tensor(each, element_type) for each in (shape, shape, [*shape[:-1], 1]))
        # The operator's definition rounds the product.
        yield case("com.microsoft.GatedAdd", 1, [x, y, gate], expected=wide(x) + y * gate)


def gated_rms_normalization(rng):
    for element_type in FLOATS:
        for activation in (None, "silu", "swish", "sigmoid"):
            heads, width = rng.int(1, 3), rng.pick([1, 4, 19])
            shape = [*rng.shape(rng.int(0, 2)), heads * width]
            x, scale, gate = (rng.tensor(each, element_type) for each in (shape, [width], shape))
            epsilon, rows = rng.pick([None, 0.25]), wide(x).reshape(-1, width)
            y = rows / np.sqrt(np.square(rows).mean(-1, keepdims=True) + (epsilon or 1e-5)) * scale
            y = y.reshape(shape) * _sigmoid(gate) * (1 if activation == "sigmoid" else gate)
            attrs = {"activation": activation, "epsilon": epsilon}
            yield case("com.microsoft.GatedRMSNorm", 1, [x, scale, gate], attrs, expected=y)


def linear_attention_gate(rng):
    for element_type in FLOATS:
        for outputs in (1, 2):
            shape = rng.shape(3, 1, 6)
            a, b = rng.tensor(shape, element_type, -30, 30), rng.tensor(shape, element_type)
            bias, scale = rng.tensor(shape[2:]), rng.tensor(shape[2:], "float32", -9, 0)
            expected = (scale * np.logaddexp(wide(a) + bias, 0), _sigmoid(b))[:outputs]
            inputs = [a, bias, scale, b][: 2 + outputs]
            yield case("com.microsoft.LinearAttentionGate", 1, inputs, expected=expected)


def _warped(costs):
    """As Whisper defines it, where a step to the right wins unless another is cheapest alone."""
    totals = np.full(np.add(costs.shape, 1), np.inf, np.float32)
    totals[0, 0], came_from = 0, {}
    for row, column in np.ndindex(costs.shape):
        places = [(row, column), (row, column + 1), (row + 1, column)]
        least = min(totals[place] for place in places)
        best = [place for place in places if totals[place] == least]
        before = came_from[row + 1, column + 1] = best[0] if len(best) == 1 else places[2]
        totals[row + 1, column + 1] = totals[before] + costs[row, column]
    path, place = [], costs.shape
    while place in came_from:
        path.insert(0, place)
        place = came_from[place]
    return np.array(path, np.int32).reshape(-1, 2).T - 1


def dynamic_time_warping(rng):
    for shape in [[1, 1], [1, 5], [5, 1], [0, 3], *(rng.shape(2, 2, 14) for _ in range(8))]:
        with_ties = rng.tensor(shape, "int32", 0, 2).astype(np.float32)
        for costs in (rng.tensor(shape), with_ties):
            x = rng.pick([costs, costs[None]])
            yield case("com.microsoft.DynamicTimeWarping", 1, [x], expected=_warped(costs))


def ngram_repeat_block(rng):
    for size in (1, 2, 3, 4):
        for length in (0, 2, 3, 20):
            tokens, scores = rng.tensor([2, length], "int64", 0, 2), rng.tensor([2, 4])
            y = scores.copy()
            for row, token in np.ndindex(y.shape):
                text = [*tokens[row], token]
                grams = [text[i : i + size] for i in range(len(text) - size + 1)]
                if grams and grams[-1] in grams[:-1]:
                    y[row, token] = f32(-np.inf)
            operator, attrs = "com.microsoft.NGramRepeatBlock", {"ngram_size": size}
            yield case(operator, 1, [tokens, scores], attrs, expected=y, tolerance=EXACT)


def bifurcation_detector(rng):
    for _ in range(30):
        source, current = rng.ints(rng.int(1, 12), 0, 3), rng.ints(rng.int(1, 4), 0, 3)
        start, shortest = rng.int(0, len(source)), rng.int(1, 2)
        longest, tokens, predicted = shortest + rng.int(0, 2), current, None
        if rng.chance(0.7):
            agreed = rng.int(0, len(source) - start)
            predicted = [*source[start:], 0]
            predicted[agreed] = (predicted[agreed] + 1) % 4
            tokens = current + predicted[: agreed + 1]
        found = -1
        for size in range(shortest, min(longest, len(tokens)) + 1):
            ends = range(size, len(source) + 1)
            if matches := [end for end in ends if source[end - size : end] == tokens[-size:]]:
                found = matches[0] if len(matches) == 1 else -1
        inputs = [i64(source), i64(current), i64([start]), predicted and i64(predicted)]
        attrs = {"min_ngram_size": shortest, "max_ngram_size": longest}
        expected = (i64(tokens), i64([found]))
        yield case("com.microsoft.BifurcationDetector", 1, inputs, attrs, expected=expected)
