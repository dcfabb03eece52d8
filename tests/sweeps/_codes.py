"""Codes of a few bits, as the sweeps of weights and caches store them."""

import numpy as np


def packed_codes(codes, bits):
    """Along the last axis, from the low bits up."""
    count = 8 // bits
    codes = np.pad(codes, [(0, 0)] * (codes.ndim - 1) + [(0, -codes.shape[-1] % count)])
    return sum(codes[..., i::count] << bits * i for i in range(count)).astype(np.uint8)
