"""Lays models out as the hub does for transformers.js, with a photograph and speech to try them on.

Usage: repositories.py FOLDERS TARGET, where FOLDERS is JSON: the folder of each model by its name.
"""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
from download import hub_file
from scipy.signal import resample_poly
from skimage import data, io

import onnx

TOKENIZER = ["tokenizer.json", "tokenizer_config.json"]
PREPROCESSOR = "preprocessor_config.json"
GENERATION = "generation_config.json"

folders = {name: Path(folder) for name, folder in json.loads(sys.argv[1]).items()}
target = Path(sys.argv[2])


def repository(name: str, source: str, *files: str) -> Path:
    """Takes config.json and these files from the hub. Gives the folder for the ONNX files."""
    (target / name / "onnx").mkdir(parents=True)
    for file in ["config.json", *files]:
        shutil.copyfile(hub_file(source, file), target / name / file)
    return target / name / "onnx"


def link(model: str, path: Path) -> None:
    path.symlink_to(folders[model] / "model.onnx")


def rename(model: str, path: Path, new_input: str, new_output: str) -> None:
    proto = onnx.load(folders[model] / "model.onnx")
    graph = proto.graph
    names = {graph.input[0].name: new_input, graph.output[0].name: new_output}
    for node in graph.node:
        node.input[:] = [names.get(name, name) for name in node.input]
        node.output[:] = [names.get(name, name) for name in node.output]
    graph.input[0].name, graph.output[0].name = new_input, new_output
    onnx.save(proto, path)


link("minilm", repository("minilm", "Xenova/all-MiniLM-L6-v2", *TOKENIZER) / "model.onnx")

# This repository has no tokenizer.json. Its vocabulary is uncased BERT's, as MiniLM's is.
sst2 = repository("sst2", "distilbert/distilbert-base-uncased-finetuned-sst-2-english")
link("distilbert-sst2", sst2 / "model.onnx")
for file in TOKENIZER:
    shutil.copyfile(target / "minilm" / file, sst2.parent / file)

# ResNet-50's files give ImageNet's labels and preprocessing, which ResNet-18 shares.
resnet = repository("resnet", "microsoft/resnet-50", PREPROCESSOR)
# transformers.js does not read the older form of the size, a bare number.
settings = json.loads((resnet.parent / PREPROCESSOR).read_text())
settings["size"] = {"shortest_edge": settings["size"]}
(resnet.parent / PREPROCESSOR).write_text(json.dumps(settings))
rename("resnet18", resnet / "model.onnx", "pixel_values", "logits")

whisper = repository("whisper", "openai/whisper-tiny", *TOKENIZER, PREPROCESSOR, GENERATION)
rename("whisper-encoder", whisper / "encoder_model.onnx", "input_features", "last_hidden_state")
link("whisper-decoder", whisper / "decoder_model_merged.onnx")

smollm2 = repository("smollm2", "HuggingFaceTB/SmolLM2-135M-Instruct", *TOKENIZER, GENERATION)
link("smollm2-q4", smollm2 / "model_q4.onnx")

# At this size it is only cropped. Resizing differs between Node and browsers.
io.imsave(target / "cat.png", data.chelsea()[20:276, 100:356])
# Piper's "hello world" between two seconds of silence, as float32 at 16 kHz.
speech = np.fromfile(folders["piper"] / "case0-output0.bin", np.float32)
np.pad(resample_poly(speech, 16000, 22050), 16000).astype(np.float32).tofile(target / "hello.f32")
