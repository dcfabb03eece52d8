"""Pretrained ImageNet classifiers, from timm."""

from pathlib import Path

import timm
from exporters import torchscript
from onnxruntime import quantization
from reference import Feeds, record
from samples import photos


def export(name: str, folder: Path) -> None:
    torchscript(timm.create_model(name, pretrained=True), photos(1), folder)
    record(folder, {"input": photos(1)}, {"input": photos(3)[1:]})


def resnet18(folder: Path) -> None:
    export("resnet18.a1_in1k", folder)


def resnet50(folder: Path) -> None:
    export("resnet50.a1_in1k", folder)


class Calibration:
    def __init__(self) -> None:
        self.photos = iter(photos(6))

    def get_next(self) -> Feeds | None:
        photo = next(self.photos, None)
        return None if photo is None else {"input": photo[None]}


def resnet18_int8(folder: Path) -> None:
    """Static QDQ, per channel. Unoptimized, onnxruntime computes it in floats: no saturation."""
    resnet18(folder)
    quantization.quantize_static(
        folder / "model.onnx",
        folder / "model.onnx",
        Calibration(),
        quant_format=quantization.QuantFormat.QDQ,
        per_channel=True,
        activation_type=quantization.QuantType.QUInt8,
        weight_type=quantization.QuantType.QInt8,
    )
    record(folder, {"input": photos(1)}, {"input": photos(3)[1:]})
