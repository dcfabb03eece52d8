"""Det, against LAPACK in double precision."""

import numpy as np
from sweep import case, element_types, f32, opsets


def batches_of_every_type(rng):
    for opset in opsets("Det"):
        for element_type in element_types("Det", opset):
            for order in (0, 1, 2, 3, 7):
                x = rng.tensor([*rng.shape(rng.int(0, 2), 0, 3), order, order], element_type)
                yield case("Det", opset, [x], expected=np.linalg.det(x.astype(np.float64)))


def zero_pivots(rng):
    for order in range(2, 7):
        x = np.eye(order, dtype=np.float32)[rng.np.permutation(order)]
        yield case("Det", 22, [x], expected=np.linalg.det(x))
    yield case("Det", 22, [f32([[0, 1], [0, 2]])], expected=f32(0))
    yield case("Det", 22, [f32([[1, 2], [np.nan, 4]])], expected=f32(np.nan))
