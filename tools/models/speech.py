"""A Piper voice."""

import json
from pathlib import Path

import numpy as np
from download import from_hub, hub_file
from reference import Feeds, record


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
