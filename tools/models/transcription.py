"""Whisper-tiny as transformers.js takes it from the hub, with twelve seconds of Piper's speech."""

import json
import re
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from download import hub_file
from reference import Reference
from samples import PROSE
from scipy.signal import resample_poly
from speech import piper_feeds

REPOSITORY = "Xenova/whisper-tiny"
SETTINGS = ["config", "generation_config", "preprocessor_config", "tokenizer", "tokenizer_config"]
# The first two sentences of PROSE.
PHONEMES = (
    "ðə hˈɑːɹbɚ tˈaʊn wˈeɪks bᵻfˌɔːɹ ðə sˈʌn dˈʌz. fˈɪʃɪŋ bˈoʊts slˈɪp ˈaʊt pˈæst ðə lˈaɪthaʊs "
    "wˌaɪl ðə bˈeɪkɚ stˈæks wˈɔːɹm lˈoʊvz ɪn hɪz wˈɪndoʊ, ænd ðə fˈɜːst tɹˈeɪn fɹʌmðə sˈɪɾi "
    "ɹˈæɾəlz ˌoʊvɚ ðɪ ˈoʊld ˈaɪɚn bɹˈɪdʒ."
)


def lay_out(folder: Path, dtype: str, suffix: str) -> None:
    (folder / "onnx").mkdir()
    models = [f"onnx/{name}{suffix}.onnx" for name in ("encoder_model", "decoder_model_merged")]
    for file in [*models, *(f"{name}.json" for name in SETTINGS)]:
        shutil.copyfile(hub_file(REPOSITORY, file), folder / file)
    with TemporaryDirectory() as scratch:
        feeds = piper_feeds(PHONEMES, Path(scratch))
        speech = Reference(Path(scratch)).run(feeds)["output"].ravel()
    resample_poly(speech, 16000, 22050).astype(np.float32).tofile(folder / "speech.f32")
    words = re.findall(r"\w+", " ".join(PROSE.lower().split(".")[:2]))
    (folder / "speech.json").write_text(json.dumps({"dtype": dtype, "words": words}))


def whisper_tiny(folder: Path) -> None:
    lay_out(folder, "fp32", "")


def whisper_tiny_int8(folder: Path) -> None:
    lay_out(folder, "q8", "_quantized")
