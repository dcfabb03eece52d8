"""DepthToSpace and SpaceToDepth, against the place of each single element."""

import numpy as np
from sweep import case, element_types, in_one_session, opsets

FIRST_OPSET_WITH_MODE = {"DepthToSpace": 11, "SpaceToDepth": 28}


def _pair(rng, block, mode, element_type):
    """A tensor with its blocks in depth, and the same with them in space."""
    batch, channels, height, width = rng.int(1, 2), *rng.shape(2), rng.int(1, 19)
    if rng.chance(0.05):
        batch = 0
    deep = rng.tensor([batch, channels * block * block, height, width], element_type)
    wide = np.empty([batch, channels, height * block, width * block], deep.dtype)
    for channel, row, column in np.ndindex(channels, block, block):
        cell = row * block + column
        source = channel * block * block + cell if mode == "CRD" else cell * channels + channel
        wide[:, channel, row::block, column::block] = deep[:, source]
    return deep, wide


def _case(rng, operator, opset, block, mode, element_type):
    deep, wide = _pair(rng, block, mode, element_type)
    x, y = (deep, wide) if operator == "DepthToSpace" else (wide, deep)
    return case(operator, opset, [x], {"blocksize": block, "mode": mode}, expected=y)


def every_opset_and_element_type(rng):
    for operator, first_with_mode in FIRST_OPSET_WITH_MODE.items():
        for opset in opsets(operator):
            for element_type in element_types(operator, opset) + ["float32"] * 5:
                mode = rng.pick([None, "DCR", "CRD"]) if opset >= first_with_mode else None
                yield _case(rng, operator, opset, rng.int(1, 4), mode, element_type)


def changing_shapes(rng):
    for operator in FIRST_OPSET_WITH_MODE:
        for block in (2, 3):
            runs = [_case(rng, operator, 13, block, None, "float32") for _ in range(3)]
            yield in_one_session(*runs)
