"""onnxruntime's inverses, distances, hashes and crops, against plain formulas in float64."""

import math

import numpy as np
from _operands import any_shape, wide
from sweep import case, f32, in_one_session

WORD = 2**32


def inverse(rng):
    for element_type in ("float32", "float64", "float16"):
        for order in (1, 2, 3, 7):
            # Well conditioned, with the large elements off the diagonal.
            x = rng.tensor([*rng.shape(rng.int(0, 2), 1, 3), order, order], "float64", -1, 1)
            x = (x + 4 * np.eye(order)[rng.np.permutation(order)]).astype(element_type)
            is_faulty = element_type == "float16" and order == 7
            fault = "it eliminates in float16, and its errors add up" if is_faulty else None
            y = np.linalg.inv(wide(x))
            yield case("com.microsoft.Inverse", 1, [x], expected=y, onnxruntime_fault=fault)
    x = np.eye(5, dtype=np.float32)[[3, 0, 4, 1, 2]]
    yield case("com.microsoft.Inverse", 1, [x], expected=x.T)
    for shape in ([0, 2, 2], [2, 0, 0]):
        yield case("com.microsoft.Inverse", 1, [rng.tensor(shape)], expected=np.zeros(shape))


def _distances(a, b, metric, **options):
    squares = np.square(wide(a)[:, None] - b).sum(-1)
    y = np.sqrt(squares) if metric == "euclidean" else squares
    return case("com.microsoft.CDist", 1, [a, b], {"metric": metric}, expected=y, **options)


def distances(rng):
    for element_type in ("float32", "float64"):
        for metric in (None, "sqeuclidean", "euclidean"):
            b = rng.tensor(rng.shape(2, 1, 19), element_type)
            queries = [rng.tensor([rows, b.shape[1]], element_type) for rows in (3, 0, 1)]
            yield in_one_session(*(_distances(a, b, metric) for a in queries))


def short_distances_far_from_the_origin(rng):
    a, b = (rng.tensor([4, 6], "float32", 1000, 1001) for _ in range(2))
    fault = "it expands the square, and loses the digits that scipy's cdist keeps"
    yield _distances(a, b, "euclidean", onnxruntime_fault=fault)


def _murmur(key, state):
    def turned(x, bits):
        return (x << bits) % WORD | (x % WORD) >> (32 - bits)

    for start in range(0, len(key), 4):
        piece = key[start : start + 4]
        state ^= turned(int.from_bytes(piece, "little") * 0xCC9E2D51, 15) * 0x1B873593 % WORD
        if len(piece) == 4:
            state = (turned(state, 13) * 5 + 0xE6546B64) % WORD
    state ^= len(key)
    for bits, factor in [(16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)]:
        state = (state ^ state >> bits) * factor % WORD
    return state


def murmur_hash(rng):
    for element_type in ["string"] * 3 + [
        "int32",
        "uint32",
        "int64",
        "uint64",
        "float32",
        "float64",
    ]:
        for positive in (None, 0):
            x, seed = rng.tensor(any_shape(rng), element_type), rng.pick([None, 42, -7])
            keys = [each.encode() if x.dtype == object else each.tobytes() for each in x.flat]
            y = np.array([_murmur(key, (seed or 0) % WORD) for key in keys], np.uint32)
            y = y.reshape(x.shape).view(np.int32 if positive == 0 else np.uint32)
            attrs = {"seed": seed, "positive": positive}
            yield case("com.microsoft.MurmurHash3", 1, [x], attrs, expected=y)


def _sampling(start, end, count, length, mode):
    """The weight of each pixel of an axis in each sample, and which samples lie in the image."""
    places = np.linspace(start, end, count) if count > 1 else np.array([(start + end) / 2])
    places *= length - 1
    centres = np.floor(places + 0.5) if mode == "nearest" else places
    weights = np.maximum(1 - np.abs(centres[:, None] - np.arange(length)), 0)
    return weights, (places >= 0) & (places <= length - 1)


def crop_and_resize(rng):
    for mode in [None, "bilinear", "nearest"] * 5:
        x = rng.tensor([2, rng.int(1, 3), *rng.shape(2, 1, 8)])
        # These end at the image's edges. None of the nearest samples lies between two pixels.
        edges = f32([[0, 0.1, 1, 1], [1, 0.83, 0, 0]] if mode != "nearest" else [[0.1, 0.2, 1, 1]])
        boxes = np.concatenate([rng.tensor([3, 4], "float32", -0.3, 1.3), edges])
        images, size = rng.tensor([len(boxes)], "int32", 0, 1), rng.shape(2, 1, 6)
        outside = rng.pick([None, -9.0])
        y = []
        for image, box in zip(images, wide(boxes), strict=True):
            (rows, has_row), (columns, has_column) = (
                _sampling(box[i], box[i + 2], size[i], x.shape[2 + i], mode) for i in (0, 1)
            )
            y.append(
                np.where(has_row[:, None] & has_column, rows @ x[image] @ columns.T, outside or 0)
            )
        inputs = [x, boxes, images, np.array(size, np.int32)]
        attrs = {"mode": mode, "extrapolation_value": outside}
        yield case("com.microsoft.CropAndResize", 1, inputs, attrs, expected=np.array(y))


def crop_and_resize_of_boxes_that_are_not_finite(rng):
    boxes = f32([[math.nan, 0, 1, 1], [0, math.inf, 1, -math.inf], [1e30, 0, 2e30, 1]])
    inputs = [rng.tensor([1, 2, 3, 3]), boxes, np.zeros(3, np.int32), np.array([1, 3], np.int32)]
    attrs, y = {"extrapolation_value": 5.0}, np.full([3, 2, 1, 3], 5.0)
    yield case("com.microsoft.CropAndResize", 1, inputs, attrs, expected=y)
