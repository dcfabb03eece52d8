"""U-Nets that take a photo of any size, in three spellings."""

from functools import partial
from pathlib import Path

from exporters import torchscript
from seeded_vision import export
from unet import CroppingUNet, ResizingUNet, UNet

any_size = partial(torchscript, symbols={0: "batch", 2: "height", 3: "width"})


def unet_photo(folder: Path) -> None:
    export(UNet, any_size, folder, size=256)


def unet_resize(folder: Path) -> None:
    export(ResizingUNet, any_size, folder, size=250)


def unet_crop(folder: Path) -> None:
    export(CroppingUNet, any_size, folder, size=252)
