"""A U-Net (Ronneberger et al., 2015) with batch norm, at a quarter of the paper's width."""

import torch
from torch import Tensor, nn
from torchvision.ops import Conv2dNormActivation

WIDTHS = (16, 32, 64, 128)


def double_convolution(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(
        Conv2dNormActivation(inputs, outputs), Conv2dNormActivation(outputs, outputs)
    )


class UNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoders = nn.ModuleList(map(double_convolution, (3, *WIDTHS), WIDTHS))
        self.bottom = double_convolution(WIDTHS[-1], 2 * WIDTHS[-1])
        self.enlargers = nn.ModuleList(nn.ConvTranspose2d(2 * w, w, 2, 2) for w in WIDTHS[::-1])
        self.decoders = nn.ModuleList(double_convolution(2 * w, w) for w in WIDTHS[::-1])
        self.head = nn.Conv2d(WIDTHS[0], 2, 1)

    def forward(self, x: Tensor) -> Tensor:
        skips = []
        for encode in self.encoders:
            skips.append(encode(x))
            x = nn.functional.max_pool2d(skips[-1], 2)
        x = self.bottom(x)
        for enlarge, decode in zip(self.enlargers, self.decoders, strict=True):
            x = decode(torch.cat([skips.pop(), enlarge(x)], 1))
        return self.head(x)
