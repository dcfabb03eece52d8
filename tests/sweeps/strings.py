"""The operators on strings, against Python's own strings and regular expressions."""

import re

import numpy as np
from sweep import case, i64

PHRASES = ["", " ", "a", "a b", "  a  b ", "a,b,,c", ",", "é, 日本 ,🙂", "one\ttwo\nthree"]


def _texts(values):
    return np.array(values, object)


def _padded(rows, shape, padding=""):
    width = max(map(len, rows), default=0)
    return _texts([row + [padding] * (width - len(row)) for row in rows]).reshape([*shape, width])


def concat(rng):
    for _ in range(20):
        shape = rng.shape(rng.int(0, 3), 0, 3)
        a, b = (
            rng.tensor([rng.pick([1, dim]) for dim in shape[rng.int(0, 1) :]], "string")
            for _ in range(2)
        )
        yield case("StringConcat", 20, [a, b], expected=_texts(a + b))


def split(rng):
    for delimiter in (None, "", ",", " ", ", ", "日"):
        for most in (None, 0, 1, 2):
            x = rng.np.choice(_texts(PHRASES), rng.shape(rng.int(1, 2), 0, 4))
            texts = [text if delimiter else text.strip() for text in x.flat]
            rows = [text.split(delimiter or None, -1 if most is None else most) for text in texts]
            counts = i64([len(row) for row in rows]).reshape(x.shape)
            attrs = {"delimiter": delimiter, "maxsplit": most}
            fault = None
            if delimiter and "" in texts:
                fault = "It finds no substring in an empty string."
            elif not delimiter and PHRASES[-1] in texts:
                fault = "It takes only the space for white space."
            expected = (_padded(rows, x.shape), counts)
            yield case("StringSplit", 20, [x], attrs, expected=expected, onnxruntime_fault=fault)


def normalizer(rng):
    words = ["monday", "Monday", "École", "ÉCOLE", "Привет", "ΑΒΓ", "two words", "日本", "🙂"]
    changes = {"NONE": str, "LOWER": str.lower, "UPPER": str.upper}
    for action, change in changes.items():
        for is_sensitive in (0, 1) * 4:
            x = rng.np.choice(_texts(words), rng.int(1, 6))
            stops = [word for word in words if rng.chance(0.3)]
            key = str if is_sensitive else str.lower
            kept = [change(word) for word in x if key(word) not in map(key, stops)] or [""]
            attrs = {"case_change_action": action, "is_case_sensitive": is_sensitive}
            shape = rng.pick([[-1], [1, -1]])
            yield case(
                "StringNormalizer",
                10,
                [x.reshape(shape)],
                attrs | {"stopwords": stops or None},
                expected=_texts(kept).reshape(shape),
            )


def _pattern(rng, depth):
    """In the syntax that RE2 and Python share."""
    atoms = ["a", "b", "A", ".", "é", "[ab]", "[^a]", r"\w", r"\W", r"[^\d\s]", r"\x61", r"\n"]

    def piece():
        if rng.chance(0.08):
            return rng.pick(["^", r"\b", r"\A", "(?m:$)", "(?m:^)"])
        is_group = depth > 0 and rng.chance(0.4)
        opener = rng.pick(["(", "(?:", "(?i:", "(?s:", "(?-i:"])
        atom = f"{opener}{_pattern(rng, depth - 1)})" if is_group else rng.pick(atoms)
        return atom + rng.pick(
            ["", "", "*", "+", "?", "*?", "{2}", "{0,2}", "{1,}", "{0}", "{2,3}"]
        )

    branches = range(rng.pick([1, 1, 2, 3]))
    return "|".join("".join(piece() for _ in range(rng.int(0, 3))) for _ in branches)


def regex_full_match(rng):
    for _ in range(150):
        pattern = _pattern(rng, 2)
        x = ["".join(rng.pick("aaabbAé1\n") for _ in range(rng.int(0, 4))) for _ in range(40)]
        expected = np.array([re.fullmatch(pattern, text, re.ASCII) is not None for text in x])
        yield case("RegexFullMatch", 20, [_texts(x)], {"pattern": pattern}, expected=expected)


def tokenizer(rng):
    ways = [
        ({"tokenexp": "[a-z]+"}, lambda text: re.findall("[a-z]+", text)),
        ({"tokenexp": r"\b\w\w+\b"}, lambda text: re.findall(r"\b\w\w+\b", text, re.ASCII)),
        ({"separators": [" ", ",+"]}, lambda text: re.split("[ ,]", text)),
        ({"separators": [""]}, list),
    ]
    for attrs, cut in ways:
        for mark in (0, 1) * 2:
            least = 1 if cut is list else rng.int(1, 3)
            x = rng.np.choice(_texts(PHRASES), rng.shape(rng.int(1, 2), 2, 4))
            x.flat[0] = PHRASES[-1]
            rows = [[token for token in cut(text) if len(token) >= least] for text in x.flat]
            expected = _padded([["\2"] * mark + row + ["\3"] * mark for row in rows], x.shape, "#")
            options = attrs | {"mark": mark, "mincharnum": least, "pad_value": "#"}
            yield case("com.microsoft.Tokenizer", 1, [x], options, expected=expected)


def _count(row, gram, most_skips):
    steps = range(1, 2 if len(gram) == 1 else most_skips + 2)
    starts = range(len(row))
    return sum(tuple(row[i::step][: len(gram)]) == gram for step in steps for i in starts)


def tf_idf(rng):
    for _ in range(40):
        pool = [[gram for gram in np.ndindex(*[3] * n) if rng.chance(0.7)] for n in (1, 2, 3)]
        grams = sum(pool, [])
        columns = rng.np.permutation(len(grams))
        weights = rng.tensor([len(grams)], "float32", 0.1, 2) if rng.chance(0.7) else None
        shortest, longest = sorted(rng.ints(2, 1, 3))
        mode, skips = rng.pick(["TF", "IDF", "TFIDF"]), rng.int(0, 3)
        x = rng.tensor([*rng.shape(rng.int(0, 1)), rng.int(1, 12)], "int64", 0, 3)
        y = np.zeros([*x.shape[:-1], len(grams)])
        for row in np.ndindex(x.shape[:-1]):
            for gram, column in zip(grams, columns, strict=True):
                y[row][column] = _count(x[row], gram, skips) * (shortest <= len(gram) <= longest)
        if mode != "TF":
            y = np.minimum(y, 1) if mode == "IDF" else y
            y[..., columns] *= 1 if weights is None else weights
        attrs = {
            "mode": mode,
            "min_gram_length": shortest,
            "max_gram_length": longest,
            "max_skip_count": skips,
            "ngram_counts": [0, len(pool[0]), len(pool[0]) + 2 * len(pool[1])],
            "ngram_indexes": columns,
            "weights": weights,
        }
        tokens = i64(sum(grams, ()))
        if rng.chance():
            words = _texts(["a", "b", "日本", "other"])
            x, attrs["pool_strings"] = words[x], words[tokens]
        else:
            x, attrs["pool_int64s"] = x.astype(rng.pick(["int32", "int64"])), tokens
        yield case("TfIdfVectorizer", 9, [x], attrs, expected=y)
