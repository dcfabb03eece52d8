"""A detector with the kinds of layer and the size of the nano YOLOs."""

import torch
from torch import Tensor, nn
from torchvision.ops import Conv2dNormActivation

CLASSES = 80
BINS = 16  # Each side of a box is predicted as a distribution over this many distances.


def convolution(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Module:
    return Conv2dNormActivation(inputs, outputs, size, stride, activation_layer=nn.SiLU)


class CrossStage(nn.Module):
    """Half of the channels go through residual blocks, and every step's result is kept."""

    def __init__(self, inputs: int, outputs: int, depth: int = 1) -> None:
        super().__init__()
        self.width = outputs // 2
        self.enter = convolution(inputs, outputs, 1)
        self.blocks = nn.ModuleList(
            nn.Sequential(convolution(self.width, self.width), convolution(self.width, self.width))
            for _ in range(depth)
        )
        self.leave = convolution((2 + depth) * self.width, outputs, 1)

    def forward(self, x: Tensor) -> Tensor:
        parts = list(self.enter(x).split([self.width, self.width], 1))
        for block in self.blocks:
            parts.append(parts[-1] + block(parts[-1]))
        return self.leave(torch.cat(parts, 1))


class PoolingPyramid(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.enter = convolution(channels, channels // 2, 1)
        self.leave = convolution(2 * channels, channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        levels = [self.enter(x)]
        for _ in range(3):
            levels.append(nn.functional.max_pool2d(levels[-1], 5, 1, 2))
        return self.leave(torch.cat(levels, 1))


def stage(channels: int, depth: int) -> nn.Module:
    return nn.Sequential(
        convolution(channels // 2, channels, stride=2), CrossStage(channels, channels, depth)
    )


def head(channels: int) -> nn.Module:
    return nn.Sequential(
        convolution(channels, 96), convolution(96, 96), nn.Conv2d(96, 4 * BINS + CLASSES, 1)
    )


def join_enlarged(coarse: Tensor, fine: Tensor) -> Tensor:
    return torch.cat([nn.functional.interpolate(coarse, scale_factor=2.0), fine], 1)


class Yolo(nn.Module):
    """The numbers in names are strides."""

    def __init__(self) -> None:
        super().__init__()
        self.to8 = nn.Sequential(convolution(3, 16, stride=2), stage(32, 1), stage(64, 2))
        self.to16 = stage(128, 2)
        self.to32 = nn.Sequential(stage(256, 1), PoolingPyramid(256))
        self.up16 = CrossStage(384, 128)
        self.up8 = CrossStage(192, 64)
        self.shrink8 = convolution(64, 64, stride=2)
        self.down16 = CrossStage(192, 128)
        self.shrink16 = convolution(128, 128, stride=2)
        self.down32 = CrossStage(384, 256)
        self.heads = nn.ModuleList(map(head, (64, 128, 256)))

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        x8 = self.to8(x)
        x16 = self.to16(x8)
        x32 = self.to32(x16)
        x16 = self.up16(join_enlarged(x32, x16))
        x8 = self.up8(join_enlarged(x16, x8))
        x16 = self.down16(torch.cat([self.shrink8(x8), x16], 1))
        x32 = self.down32(torch.cat([self.shrink16(x16), x32], 1))
        levels = zip(self.heads, (x8, x16, x32), strict=True)
        predictions = torch.cat([predict(level).flatten(2) for predict, level in levels], 2)
        sides, classes = predictions.split([4 * BINS, CLASSES], 1)
        weights = sides.reshape(x.shape[0], 4, BINS, -1).transpose(2, 3).softmax(3)
        return (weights * torch.arange(BINS)).sum(3), classes.sigmoid()
