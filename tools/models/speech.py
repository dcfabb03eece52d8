"""Text to speech: a Piper voice, and Kokoro-82M."""

import json
import shutil
from pathlib import Path

import numpy as np
from download import from_hub, hub_file
from npm import npm_files
from reference import Feeds, record

KOKORO = "onnx-community/Kokoro-82M-v1.0-ONNX"
KOKORO_VOICES = ["af_heart", "af_bella", "am_michael", "bf_emma", "bm_george"]


def piper_feeds(phonemes: str, folder: Path) -> Feeds:
    """Puts the voice in the folder. With both noise scales at zero, it is repeatable."""
    voice = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
    from_hub("rhasspy/piper-voices", voice, folder)
    config = json.loads(hub_file("rhasspy/piper-voices", f"{voice}.json").read_text("utf-8"))
    ids = [config["phoneme_id_map"][symbol][0] for symbol in "_".join(f"^{phonemes}$")]
    return {
        "input": np.array([ids], np.int64),
        "input_lengths": np.array([len(ids)], np.int64),
        "scales": np.array([0, 1, 0], np.float32),
    }


def piper(folder: Path) -> None:
    record(folder, piper_feeds("həlˈoʊ wˈɜːld.", folder))


def record_kokoro(file: str, folder: Path) -> None:
    """Says "Life is like a box of chocolates." in each voice, the default one first."""
    from_hub(KOKORO, f"onnx/{file}", folder)
    for name in ["config.json", "tokenizer.json", "tokenizer_config.json"]:
        shutil.copyfile(hub_file(KOKORO, name), folder / name)
    vocabulary = json.loads((folder / "tokenizer.json").read_text("utf-8"))["model"]["vocab"]
    ids = [vocabulary[symbol] for symbol in "lˈaɪf ɪz lˈaɪk ɐ bˈɑːks ʌv tʃˈɑːkləts."]
    voices = npm_files("kokoro-js@1.2.1", *(f"voices/{name}.bin" for name in KOKORO_VOICES))
    cases: list[Feeds] = [
        {
            "input_ids": np.array([[0, *ids, 0]], np.int64),
            # A voice has a style for each length of text.
            "style": np.frombuffer(voice, np.float32).reshape(-1, 1, 256)[len(ids)],
            "speed": np.ones(1, np.float32),
        }
        for voice in voices
    ]
    record(folder, *cases)


def kokoro(folder: Path) -> None:
    record_kokoro("model.onnx", folder)


def kokoro_int8(folder: Path) -> None:
    record_kokoro("model_quantized.onnx", folder)
