"""Pretrained transformers. Optimum drives the TorchScript exporter, as for the hub's ONNX files."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import smollm2
import torch
import transformers
from exporters import dynamo
from generation import record_generation
from onnxruntime import quantization
from optimum.exporters.onnx import main_export
from reference import Array, Reference, present_as_past, record
from samples import PROSE, photos
from sounds import vowel

WHISPER = "openai/whisper-tiny"


def optimum(repository: str, task: str, folder: Path, file: str = "model.onnx") -> None:
    with TemporaryDirectory() as scratch:
        main_export(repository, scratch, task, dtype="fp32", do_validation=False)
        shutil.move(Path(scratch, file), folder / "model.onnx")


def empty_cache(reference: Reference, heads: int) -> dict[str, Array]:
    names = [value.name for value in reference.session.get_inputs()]
    empty = np.zeros((1, heads, 0, 64), np.float32)
    return {name: empty for name in names if name.startswith("past_key_values")}


def vit(folder: Path) -> None:
    net = transformers.ViTForImageClassification.from_pretrained("google/vit-base-patch16-224")
    dynamo(net, photos(1), folder)
    record(folder, {"input": photos(1)})


def detr(folder: Path) -> None:
    optimum("facebook/detr-resnet-50", "object-detection", folder)
    record(folder, {"pixel_values": photos(1, 320, 480)})


def whisper_encoder_and_input() -> tuple[torch.nn.Module, Array]:
    extract = transformers.WhisperFeatureExtractor.from_pretrained(WHISPER)
    features = extract(vowel(32000, 16000), sampling_rate=16000, return_tensors="np")
    return transformers.WhisperModel.from_pretrained(WHISPER).encoder, features.input_features


def whisper_encoder(folder: Path) -> None:
    encoder, features = whisper_encoder_and_input()
    dynamo(encoder, features, folder)
    record(folder, {"input": features})


def whisper_decoder(folder: Path) -> None:
    """The merged decoder: one case for each branch of its If, without a cache and with one."""
    optimum(WHISPER, "automatic-speech-recognition-with-past", folder, "decoder_model_merged.onnx")
    encoder, features = whisper_encoder_and_input()
    encoded = encoder(torch.from_numpy(features)).last_hidden_state.detach().numpy()
    reference = Reference(folder)
    first = {
        "input_ids": np.array([[50258, 50259, 50359, 50363]], np.int64),  # Transcribe English.
        "encoder_hidden_states": encoded,
        "use_cache_branch": np.array([False]),
        **empty_cache(reference, heads=6),
    }
    outputs = reference.record(first)
    step = {
        "input_ids": outputs["logits"][:, -1:].argmax(2),
        "use_cache_branch": np.array([True]),
    }
    reference.record(first | step | present_as_past(outputs))


def wav2vec2(folder: Path) -> None:
    optimum("facebook/wav2vec2-base-960h", "automatic-speech-recognition", folder)
    record(folder, {"input_values": vowel(48000, 16000)[None]})


def distilgpt2(folder: Path) -> None:
    """A prompt on an empty cache, then one token."""
    repository = "distilbert/distilgpt2"
    optimum(repository, "text-generation-with-past", folder)
    prompt = transformers.AutoTokenizer.from_pretrained(repository).encode(PROSE)[:16]
    reference = Reference(folder)
    tokens, past, start = np.array([prompt], np.int64), empty_cache(reference, heads=12), 0
    for _ in range(2):
        end = start + tokens.shape[1]
        feeds = {
            "input_ids": tokens,
            "attention_mask": np.ones((1, end), np.int64),
            "position_ids": np.arange(start, end, dtype=np.int64)[None],
        }
        outputs = reference.record(feeds | past)
        tokens, past, start = outputs["logits"][:, -1:].argmax(2), present_as_past(outputs), end


def smollm2_fp32(folder: Path) -> None:
    """Its attention is spelled out."""
    optimum(smollm2.REPOSITORY, "text-generation-with-past", folder)
    record_generation(Reference(folder))


def smollm2_int8(folder: Path) -> None:
    """The same with dynamic quantization, in the 7 bits that onnxruntime does not saturate on."""
    optimum(smollm2.REPOSITORY, "text-generation-with-past", folder)
    quantization.quantize_dynamic(
        folder / "model.onnx", folder / "model.onnx", per_channel=True, reduce_range=True
    )
    record_generation(Reference(folder, optimized=True))


def distilbert_sst2(folder: Path) -> None:
    repository = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    optimum(repository, "text-classification", folder)
    tokens = transformers.AutoTokenizer.from_pretrained(repository)(
        PROSE[:140], return_tensors="np"
    )
    record(folder, dict(tokens))
