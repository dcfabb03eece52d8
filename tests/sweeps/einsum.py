"""Einsum, against NumPy's."""

import numpy as np
from sweep import case, element_types, in_one_session, opsets

EQUATIONS = [
    *(
        "ij->ji",
        "ii->i",
        "ii",
        "ij->",
        "iji->j",
        "->",
        "ba",
        "Ba",
        "i,i",
        "i,j",
        ",ij",
        "ij,ij->ij",
    ),
    *(
        "ij,jk",
        "ij,kj->ik",
        "ji,jk->ki",
        "ij,j",
        "i,ij->j",
        "ij,kl->il",
        " b i j , b j k -> b i k ",
    ),
    *("bhqd,bhkd->bhqk", "bqhd,bkhd->bhqk", "bhqk,bkhd->bqhd", "bqc,bchw->bqhw", "bhwc,hkc->bhwk"),
    *("ij,jk,kl->il", "bn,anm,bm->ba", "iij,jkk->ik", "i,i,i,i->"),
]


def _case(equation, operands, opset=12):
    wide = [each if "int" in each.dtype.name else each.astype(np.float64) for each in operands]
    expected = np.asarray(np.einsum(equation, *wide))
    fault = "it sums integers as doubles" if "int" in expected.dtype.name else None
    attrs = {"equation": equation}
    return case("Einsum", opset, operands, attrs, expected=expected, onnxruntime_fault=fault)


def _operands(rng, equation, element_type="float32", low=1, high=5):
    terms = equation.replace(" ", "").partition("->")[0].split(",")
    sizes = {label: rng.int(low, high) for label in "".join(terms)}
    return [rng.tensor([sizes[label] for label in term], element_type) for term in terms]


def common_equations(rng):
    for equation in EQUATIONS:
        for low, high in [(0, 2), (1, 5), (5, 9)]:
            yield _case(equation, _operands(rng, equation, "float32", low, high))


def random_equations(rng):
    for _ in range(60):
        terms = ["".join(rng.np.choice(list("abcdE"), rng.int(0, 4))) for _ in range(rng.int(1, 4))]
        kept = [label for label in sorted(set("".join(terms))) if rng.chance()]
        equation = ",".join(terms) + rng.pick(["", "->" + "".join(rng.np.permutation(kept))])
        yield _case(equation or "->", _operands(rng, equation, high=4))


def ellipses_broadcast(rng):
    for equation, shapes in [
        ("...ij,...jk", ([2, 1, 3, 4], [5, 4, 2])),
        ("...ij,...jk->...ik", ([3, 4], [2, 4, 2])),
        ("i...j,j->...i", ([2, 3, 2, 4], [4])),
        ("...ii->...i", ([2, 3, 3],)),
        ("...,...", ([2, 1], [1, 3])),
        ("bi,bi->b", ([1, 4], [3, 4])),
        ("ij,jk->ik", ([2, 1], [3, 4])),
    ]:
        yield _case(equation, [rng.tensor(shape) for shape in shapes])


def every_element_type(rng):
    for opset in opsets("Einsum"):
        for element_type in element_types("Einsum", opset):
            for equation in ["bij,bkj->bki", "iij->i"]:
                yield _case(equation, _operands(rng, equation, element_type, 2), opset)


def changing_shapes(rng):
    equation = "bij,bjk->bik"
    ranges = [(2, 4), (1, 1), (17, 22)]
    yield in_one_session(
        *(_case(equation, _operands(rng, equation, "float32", *r)) for r in ranges)
    )
