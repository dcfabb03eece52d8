"""The operators of ai.onnx.ml that prepare features, against numpy and dictionaries."""

import numpy as np
from sweep import case, element_types, f32, i64

KEYS = {
    "strings": np.array(["", "a", "cat", "日本語", "Cat"], object),
    "int64s": i64([0, -1, 7, 2**53, 2**53 + 1]),
    "floats": f32([0, -1.5, 7, np.inf, 1e-3]),
}
DEFAULTS = {"strings": "?", "int64s": -7, "floats": 0.25}


def _ml(name, inputs, attrs, expected, opset=1, **options):
    return case(f"ai.onnx.ml.{name}", opset, inputs, attrs, expected=expected, **options)


def _types(name, constraint="T"):
    return element_types(f"ai.onnx.ml.{name}", 1, constraint)


def _mapped(x, keys, values, default):
    table = dict(zip(keys.tolist(), values.tolist(), strict=True))
    mapped = [table.get(key, default) for key in x.ravel().tolist()]
    return np.array(mapped, values.dtype).reshape(x.shape)


def label_encoder(rng):
    for opset in (2, 4):
        for source, candidates in KEYS.items():
            for target, default in DEFAULTS.items():
                keys, values = (rng.np.permutation(KEYS[kind])[:3] for kind in (source, target))
                x = rng.np.choice(candidates, rng.shape(rng.int(1, 3), 0, 4))
                form = "tensor" if opset == 4 and rng.chance() else None
                attrs = {f"keys_{form or source}": keys, f"values_{form or target}": values}
                attrs[f"default_{form or target[:-1]}"] = (
                    np.array([default], values.dtype) if form else default
                )
                yield _ml("LabelEncoder", [x], attrs, _mapped(x, keys, values, default), opset)
    attrs = {"keys_floats": [np.nan, 1], "values_int64s": [5, 6]}
    yield _ml("LabelEncoder", [f32([1, np.nan, 2])], attrs, i64([6, 5, -1]), 4)


def encoders_that_map_both_ways(rng):
    texts = KEYS["strings"][1:4]
    for name, numbers in [("CategoryMapper", KEYS["int64s"][1:4]), ("LabelEncoder", np.arange(3))]:
        attrs = {"default_string": "?", "default_int64": -7}
        if name == "CategoryMapper":
            attrs |= {"cats_strings": texts, "cats_int64s": numbers}
        else:
            attrs |= {"classes_strings": texts}
        x = rng.np.choice(KEYS["strings"], 9)
        yield _ml(name, [x], attrs, _mapped(x, texts, numbers, -7))
        x = rng.np.choice([*numbers, 99], 9)
        yield _ml(name, [x], attrs, _mapped(x, numbers, texts, "?"))


def one_hot_encoder(rng):
    for element_type in _types("OneHotEncoder"):
        kind = "strings" if element_type == "string" else "int64s"
        categories = KEYS[kind][:3]
        x = rng.np.choice(KEYS["strings"] if kind == "strings" else [0, -1, 7, 3], [3, 2])
        x = x if kind == "strings" else x.astype(element_type)
        yield _ml("OneHotEncoder", [x], {f"cats_{kind}": categories}, x[..., None] == categories)


def arithmetic_on_features(rng):
    for element_type in _types("Scaler") * 3:
        x = rng.tensor(rng.shape(2), element_type, 0, 4)
        count = rng.pick([1, x.shape[1]])
        offset, scale = rng.tensor([count]), rng.tensor([count])
        yield _ml("Scaler", [x], {"offset": offset, "scale": scale}, f32((x - offset) * scale))
        yield _ml("Binarizer", [x], {"threshold": 2}, (x > 2).astype(x.dtype))
        for norm, order in {"MAX": np.inf, "L1": 1, "L2": 2}.items():
            sizes = np.linalg.norm(x, order, 1, keepdims=True)
            yield _ml("Normalizer", [x], {"norm": norm}, f32(x / np.where(sizes == 0, 1, sizes)))
        kind, missing = ("float", np.nan) if "float" in element_type else ("int64", -1)
        imputed = rng.tensor([count], "int64", 10, 20)
        holes = rng.with_specials(x, [missing])
        attrs = {f"imputed_value_{kind}s": imputed, f"replaced_value_{kind}": missing}
        yield _ml("Imputer", [holes], attrs, np.where(holes == x, x, imputed).astype(x.dtype))


def choosing_and_joining_features(rng):
    for element_type in _types("ArrayFeatureExtractor"):
        for rank in (1, 2, 3):
            x = rng.tensor(rng.shape(rank), element_type)
            places = i64(rng.ints(rng.int(1, 4), 0, x.shape[-1] - 1))
            yield _ml("ArrayFeatureExtractor", [x, places], {}, np.atleast_2d(x[..., places]))
    for element_type in _types("FeatureVectorizer", "T1"):
        widths = rng.ints(3, 1, 4)
        parts = [rng.tensor([2, rng.int(1, 4)], element_type, -9, 9) for _ in widths]
        fitted = [np.pad(x, [(0, 0), (0, 4)])[:, :n] for x, n in zip(parts, widths, strict=True)]
        yield _ml("FeatureVectorizer", parts, {"inputdimensions": widths}, f32(np.hstack(fitted)))


def maps(rng):
    for kind in ("strings", "int64s"):
        keys = KEYS[kind].tolist()
        x = rng.tensor([3, len(keys)])
        rows = [dict(zip(keys, row, strict=True)) for row in x]
        yield _ml("ZipMap", [x], {f"classlabels_{kind}": keys}, rows)
        some = {key: rows[0][key] for key in keys[:0:-2]}
        expected = f32([[some.get(key, 0) for key in keys]])
        yield _ml("DictVectorizer", [some], {f"{kind[:-1]}_vocabulary": keys}, expected)
    values = {3: np.float32(1.5), 0: np.float32(-2)}
    yield _ml("CastMap", [values], {}, f32([[-2, 1.5]]))
    attrs = {"map_form": "SPARSE", "max_map": 5, "cast_to": "TO_INT64"}
    yield _ml("CastMap", [values], attrs, i64([[-2, 0, 0, 1, 0]]))
