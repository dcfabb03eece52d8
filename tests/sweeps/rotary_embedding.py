"""RotaryEmbedding of the standard and of com.microsoft, against products of complex numbers."""

import numpy as np
from _attention import packed, rotary_tables, rotated
from sweep import case, element_types, i64

POSITIONS = 20


def _operand(rng, element_type, batch, length):
    """Attributes, heads, how many pairs turn, and the form that the heads are given in."""
    heads, pairs, rest = rng.int(1, 3), rng.pick([1, 3, 4, 8, 9]), rng.pick([0, 0, 2, 6])
    attrs = {"interleaved": rng.int(0, 1), "num_heads": heads}
    attrs["rotary_embedding_dim"] = 2 * pairs if rest else None
    x = rng.tensor([batch, heads, length, 2 * pairs + rest], element_type)
    return attrs, x, pairs, rng.pick([packed, np.asarray])


def standard(rng):
    sizes = [(2, 0), (0, 2)] + [rng.ints(2, 1, 4) for _ in range(30)]
    for batch, length in sizes:
        element_type = rng.pick(element_types("RotaryEmbedding", 23) + ["float32"] * 3)
        attrs, x, pairs, form = _operand(rng, element_type, batch, length)
        cos, sin = rotary_tables(rng, [POSITIONS, pairs], element_type)
        ids = rng.tensor([batch, length], "int64", rng.pick([0, 0, -POSITIONS]), POSITIONS - 1)
        y = rotated(x, cos[ids], sin[ids], attrs["interleaved"])
        tables = [cos, sin, ids] if rng.chance() else [cos[ids], sin[ids]]
        yield case("RotaryEmbedding", 23, [form(x), *tables], attrs, expected=form(y))


def contrib(rng):
    for element_type in (["float32"] * 3 + ["float16"]) * 8:
        batch, length = rng.ints(2, 1, 4)
        attrs, x, pairs, form = _operand(rng, element_type, batch, length)
        if not attrs["rotary_embedding_dim"] and rng.chance():
            attrs["num_heads"] = None
        cos, sin = rotary_tables(rng, [POSITIONS, pairs], element_type)
        given = ids = rng.tensor([batch, length], "int64", 0, POSITIONS - 1)
        # Neither of these has an effect.
        attrs |= rng.pick([{}, {"scale": 2.0}, {"is_packed_batching": 1}])
        if rng.chance():
            given = i64([rng.int(0, POSITIONS - length)])
            ids = given + np.arange(length)[None]
        y = rotated(x, cos[ids], sin[ids], attrs["interleaved"])
        inputs = [form(x), given, cos, sin]
        yield case("com.microsoft.RotaryEmbedding", 1, inputs, attrs, expected=form(y))


def multimodal(rng):
    for element_type in (["float32"] * 3 + ["float16"]) * 6:
        batch, length = rng.ints(2, 1, 4)
        attrs, x, pairs, form = _operand(rng, element_type, batch, length)
        sections = np.diff([0, *sorted(rng.ints(2, 0, pairs)), pairs])
        attrs |= {"mrope_section": sections.tolist(), "mrope_layout": rng.int(0, 1)}
        attrs["scale"] = rng.pick([None, 0.5])
        streams = np.repeat([0, 1, 2], sections)
        if attrs["mrope_layout"]:
            streams[:] = 0
            for stream in (1, 2):
                streams[stream : 3 * sections[stream] : 3] = stream
        tables = rotary_tables(rng, [POSITIONS, pairs], element_type)
        ids = rng.tensor([3, batch, length], "int64", 0, POSITIONS - 1)
        rows = np.moveaxis(ids[streams], 0, -1)
        cos, sin = (table[rows, np.arange(pairs)] * (attrs["scale"] or 1) for table in tables)
        y = rotated(x, cos, sin, attrs["interleaved"])
        inputs = [form(x), ids, *tables]
        yield case("com.microsoft.MRotaryEmbedding", 1, inputs, attrs, expected=form(y))
