"""The seeded source of shapes, attributes and tensors that each sweep is given."""

import zlib

import numpy as np
from case_format import dtype

WORDS = ["", "a", "b", "cat", "Dog", "two words", "naïve", "日本語", "🙂"]
NARROW_INTEGERS = {"int4": (-8, 7), "uint4": (0, 15), "int2": (-2, 1), "uint2": (0, 3)}


class Random:
    """Ranges include both ends. `np` is numpy's generator, for anything else."""

    def __init__(self, name):
        self.np = np.random.default_rng(zlib.crc32(name.encode()))

    def int(self, low, high):
        return int(self.np.integers(low, high, endpoint=True))

    def ints(self, count, low, high):
        return [self.int(low, high) for _ in range(count)]

    def float(self, low=0.0, high=1.0):
        """A number that a float attribute holds exactly."""
        return float(np.float32(self.np.uniform(low, high)))

    def chance(self, probability=0.5):
        return bool(self.np.random() < probability)

    def pick(self, choices):
        return choices[self.int(0, len(choices) - 1)]

    def shape(self, rank, low=1, high=5):
        return self.ints(rank, low, high)

    def axis(self, rank):
        return self.int(-rank, rank - 1)

    def tensor(self, shape, element_type="float32", low=None, high=None):
        """Without a range, floats are standard normal and integers span their type."""
        kind = dtype(element_type)
        if element_type == "string":
            values = np.array(WORDS, object)[self.np.integers(len(WORDS), size=shape)]
        elif element_type == "bool":
            values = self.np.random(shape) < 0.5
        elif element_type.startswith("complex"):
            values = self.np.standard_normal(shape) + 1j * self.np.standard_normal(shape)
        elif element_type in NARROW_INTEGERS:
            ends = NARROW_INTEGERS[element_type] if low is None else (low, high)
            values = self.np.integers(*ends, shape, endpoint=True)
        elif "int" in element_type:
            ends = (np.iinfo(kind).min, np.iinfo(kind).max) if low is None else (low, high)
            values = self.np.integers(*ends, shape, kind, endpoint=True)
        elif low is None:
            values = self.np.standard_normal(shape)
        else:
            values = self.np.uniform(low, high, shape)
        return np.asarray(values).astype(kind)

    def with_specials(self, tensor, specials=(np.nan, np.inf, -np.inf, 0.0, -0.0)):
        """A copy in which about a quarter of the elements are special values."""
        replacements = self.np.choice(np.array(specials).astype(tensor.dtype), tensor.shape)
        return np.where(self.np.random(tensor.shape) < 0.25, replacements, tensor)
