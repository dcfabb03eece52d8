"""U-Nets (Ronneberger et al., 2015) with batch norm, at a quarter of the paper's width."""

import torch
from torch import Tensor, nn
from torchvision.ops import Conv2dNormActivation

WIDTHS = (16, 32, 64, 128)


class UNet(nn.Module):
    """Its convolutions are padded, and it takes sizes that are multiples of 16."""

    padding = 1

    def __init__(self) -> None:
        super().__init__()
        self.encoders = nn.ModuleList(map(self.double_convolution, (3, *WIDTHS), WIDTHS))
        self.bottom = self.double_convolution(WIDTHS[-1], 2 * WIDTHS[-1])
        self.enlargers = nn.ModuleList(map(self.enlarger, WIDTHS[::-1]))
        self.decoders = nn.ModuleList(map(self.decoder, WIDTHS[::-1]))
        self.head = nn.Conv2d(WIDTHS[0], 2, 1)

    def double_convolution(self, inputs: int, outputs: int) -> nn.Module:
        return nn.Sequential(
            Conv2dNormActivation(inputs, outputs, padding=self.padding),
            Conv2dNormActivation(outputs, outputs, padding=self.padding),
        )

    def enlarger(self, width: int) -> nn.Module:
        return nn.ConvTranspose2d(2 * width, width, 2, 2)

    def decoder(self, width: int) -> nn.Module:
        return self.double_convolution(2 * width, width)

    def join(self, skip: Tensor, x: Tensor) -> Tensor:
        return torch.cat([skip, x], 1)

    def forward(self, x: Tensor) -> Tensor:
        skips = []
        for encode in self.encoders:
            skips.append(encode(x))
            x = nn.functional.max_pool2d(skips[-1], 2)
        x = self.bottom(x)
        for enlarge, decode in zip(self.enlargers, self.decoders, strict=True):
            x = decode(self.join(skips.pop(), enlarge(x)))
        return self.head(x)


class ResizingUNet(UNet):
    """It enlarges by interpolation, and pads the result to the skip's size, so any size will do."""

    def enlarger(self, width: int) -> nn.Module:
        return nn.UpsamplingBilinear2d(scale_factor=2)

    def decoder(self, width: int) -> nn.Module:
        return self.double_convolution(3 * width, width)

    def join(self, skip: Tensor, x: Tensor) -> Tensor:
        rows, columns = skip.shape[2] - x.shape[2], skip.shape[3] - x.shape[3]
        pads = [columns // 2, columns - columns // 2, rows // 2, rows - rows // 2]
        return super().join(skip, nn.functional.pad(x, pads))


class CroppingUNet(UNet):
    """As in the paper, its convolutions are not padded, and each skip is cropped."""

    padding = 0

    def join(self, skip: Tensor, x: Tensor) -> Tensor:
        top, left = (skip.shape[2] - x.shape[2]) // 2, (skip.shape[3] - x.shape[3]) // 2
        return super().join(skip[:, :, top : top + x.shape[2], left : left + x.shape[3]], x)
