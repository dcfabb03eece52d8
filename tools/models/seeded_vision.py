"""Common vision architectures with seeded weights, from both of PyTorch's exporters."""

from collections.abc import Callable
from pathlib import Path

import torch
from exporters import dynamo, torchscript
from reference import Array, record
from samples import photos
from torch import nn
from torchvision import models
from unet import UNet
from yolo import Yolo


def export(
    create: Callable[[], nn.Module],
    exporter: Callable[[nn.Module, Array, Path], None],
    folder: Path,
    size: int = 224,
) -> None:
    """Batch norm takes its statistics from a real pass, or activations fade into denormals."""
    torch.manual_seed(0)
    net = create().eval()
    with torch.no_grad():
        # Equal constants would let an exporter drop or merge tensors that a trained net has.
        for name, parameter in net.named_parameters():
            if parameter.ndim == 1 or name.endswith("layer_scale"):
                parameter += 0.05 * torch.randn_like(parameter)
        for module in net.modules():
            if isinstance(module, nn.BatchNorm2d):
                module.momentum = None
                module.train()
        net(torch.from_numpy(photos(4, size, size)))
    exporter(net, photos(1, size, size), folder)
    record(folder, {"input": photos(1, size, size)})


def mobilenetv2(folder: Path) -> None:
    export(models.mobilenet_v2, torchscript, folder)


def efficientnet_b0(folder: Path) -> None:
    export(models.efficientnet_b0, torchscript, folder)


def mobilenetv3(folder: Path) -> None:
    export(models.mobilenet_v3_large, dynamo, folder)


def shufflenetv2(folder: Path) -> None:
    export(models.shufflenet_v2_x1_0, torchscript, folder)


def squeezenet(folder: Path) -> None:
    export(models.squeezenet1_1, dynamo, folder)


def densenet121(folder: Path) -> None:
    export(models.densenet121, torchscript, folder)


def googlenet(folder: Path) -> None:
    export(lambda: models.googlenet(aux_logits=False, init_weights=False), torchscript, folder)


def regnet_y(folder: Path) -> None:
    export(models.regnet_y_800mf, torchscript, folder)


def convnext_tiny(folder: Path) -> None:
    export(models.convnext_tiny, dynamo, folder)


def unet(folder: Path) -> None:
    export(UNet, dynamo, folder, size=256)


def yolo(folder: Path) -> None:
    export(Yolo, torchscript, folder, size=416)


def mnasnet(folder: Path) -> None:
    export(models.mnasnet1_0, torchscript, folder)


def resnext50(folder: Path) -> None:
    export(models.resnext50_32x4d, torchscript, folder)


def inception_v3(folder: Path) -> None:
    export(
        lambda: models.inception_v3(aux_logits=False, init_weights=False), torchscript, folder, 299
    )


def efficientnetv2_s(folder: Path) -> None:
    export(models.efficientnet_v2_s, torchscript, folder)
