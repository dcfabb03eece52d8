"""Synthetic sound, for the models that listen."""

import numpy as np
from reference import Array


def vowel(count: int, rate: int) -> Array:
    """A sung "ah": the harmonics of a wavering 120 Hz under three formants, with some breath."""
    time = np.arange(count) / rate
    phase = 2 * np.pi * 120 * time + 2 * np.sin(2 * np.pi * 5 * time)
    sound = np.random.default_rng(0).normal(0, 0.003, count)
    for harmonic in range(1, 30):
        gain = sum(1 / (1 + ((120 * harmonic - peak) / 90) ** 2) for peak in (730, 1090, 2440))
        sound += 0.3 * gain / harmonic * np.sin(harmonic * phase)
    return sound.astype(np.float32)
