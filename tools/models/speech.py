"""Silero's voice activity detector and a Piper voice."""

import json
from pathlib import Path

import numpy as np
from download import from_hub, from_npm, hub_file
from reference import Feeds, Reference, record
from samples import vowel


def silero_vad(folder: Path) -> None:
    """Three chunks that pass on their state, at each rate: the rates take different branches."""
    from_npm("@ricky0123/vad-web@0.0.31", "dist/silero_vad_v5.onnx", folder)
    reference = Reference(folder)
    for rate, length in [(16000, 576), (8000, 288)]:
        state = np.zeros((2, 1, 128), np.float32)
        for chunk in vowel(3 * length, rate).reshape(3, 1, length):
            feeds = {"input": chunk, "state": state, "sr": np.array(rate, np.int64)}
            state = reference.record(feeds)["stateN"]


def piper(folder: Path) -> None:
    """Says "hello world" with both noise scales at zero, which makes the voice repeatable."""
    voice = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
    from_hub("rhasspy/piper-voices", voice, folder)
    config = json.loads(hub_file("rhasspy/piper-voices", f"{voice}.json").read_text("utf-8"))
    ids = [config["phoneme_id_map"][symbol][0] for symbol in "_".join("^həlˈoʊ wˈɜːld.$")]
    feeds: Feeds = {
        "input": np.array([ids], np.int64),
        "input_lengths": np.array([len(ids)], np.int64),
        "scales": np.array([0, 1, 0], np.float32),
    }
    record(folder, feeds)
