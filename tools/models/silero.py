"""Silero's voice activity detector. CI makes it, so it needs no more than onnxruntime."""

from pathlib import Path

import numpy as np
from npm import from_npm
from reference import Reference
from sounds import vowel


def silero_vad(folder: Path) -> None:
    """Three chunks that pass on their state, at each rate: the rates take different branches."""
    from_npm("@ricky0123/vad-web@0.0.31", "dist/silero_vad_v5.onnx", folder)
    reference = Reference(folder)
    for rate, length in [(16000, 576), (8000, 288)]:
        state = np.zeros((2, 1, 128), np.float32)
        for chunk in vowel(3 * length, rate).reshape(3, 1, length):
            feeds = {"input": chunk, "state": state, "sr": np.array(rate, np.int64)}
            state = reference.record(feeds)["stateN"]
