"""Trains the 2x upscaler and saves its kernels: train.py KERNELS.npz PICTURE...

The net predicts what bilinear enlargement misses. It has no biases and each of its first kernels
sums to zero, so flat colour stays exact, and what it learns holds at any brightness and contrast.
"""

import sys
from itertools import pairwise

import numpy as np
import torch
from PIL import Image
from scenes import scenes
from torch.nn import functional

SEED = 0
CHANNELS = [3, 16, 16, 16, 16, 16, 16, 12]
SCENES = 300
STEPS = 36_000
BATCH = 8
PATCH = 40
LEARNING_RATE = 3e-3
# Pictures are reduced in many ways, so the net must not count on one.
REDUCTIONS = [Image.Resampling.BICUBIC] * 4 + [Image.Resampling.LANCZOS, Image.Resampling.BOX]


def to_tensor(picture: Image.Image) -> torch.Tensor:
    return torch.from_numpy(np.array(picture)).permute(2, 0, 1)[None] / 255


def example(scene: Image.Image, rng: np.random.Generator) -> torch.Tensor:
    """[height, width, 15]: the reduced scene, then what is missing from each of its pixels."""
    reduction = REDUCTIONS[rng.integers(len(REDUCTIONS))]
    small = to_tensor(scene.resize((scene.width // 2, scene.height // 2), reduction))
    missing = to_tensor(scene) - functional.interpolate(small, scale_factor=2, mode="bilinear")
    planes = torch.cat([small, functional.pixel_unshuffle(missing, 2)], dim=1)
    return planes[0].permute(1, 2, 0).contiguous()


def batch(examples: list[torch.Tensor], rng: np.random.Generator) -> torch.Tensor:
    patches = []
    for index in rng.integers(len(examples), size=BATCH):
        top, left = (rng.integers(extent - PATCH + 1) for extent in examples[index].shape[:2])
        patches.append(examples[index][top : top + PATCH, left : left + PATCH])
    return torch.stack(patches).permute(0, 3, 1, 2)


def initial_parameters() -> list[torch.Tensor]:
    """The inner layers start near the identity, which lets a narrow net learn quickly."""
    parameters = [0.02 * torch.randn(after, before, 3, 3) for before, after in pairwise(CHANNELS)]
    parameters[0] *= 8
    for inner in parameters[1:-1]:
        inner[:, :, 1, 1] += torch.eye(len(inner))
    return [parameter.requires_grad_() for parameter in parameters]


def kernels(parameters: list[torch.Tensor]) -> list[torch.Tensor]:
    first, *rest = parameters
    return [first - first.mean((2, 3), keepdim=True), *rest]


def predict(small: torch.Tensor, layers: list[torch.Tensor]) -> torch.Tensor:
    """The result lacks the outermost pixels of `small`."""
    # bfloat16 is too coarse for the first layer, which takes differences of near values.
    features = functional.conv2d(small, layers[0]).bfloat16()
    for kernel in layers[1:]:
        features = functional.conv2d(features.relu(), kernel.bfloat16(), padding=1)
    return features.float()


def train(examples: list[torch.Tensor], rng: np.random.Generator) -> list[torch.Tensor]:
    parameters = initial_parameters()
    optimizer = torch.optim.Adam(parameters, betas=(0.9, 0.99), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, LEARNING_RATE, STEPS, pct_start=0.03, cycle_momentum=False
    )
    total = 0.0
    for step in range(1, STEPS + 1):
        patches = batch(examples, rng)
        small = patches[:, :3].contiguous(memory_format=torch.channels_last)
        error = predict(small, kernels(parameters)) - patches[:, 3:, 1:-1, 1:-1]
        # Root mean square by patch, so that the busiest patches do not drown the others.
        loss = (error.square().mean((1, 2, 3)) + 1e-6).sqrt().mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        total += loss.item()
        if step % 1000 == 0:
            print(f"step {step} of {STEPS}: error {total / 1000 * 255:.3f} levels", flush=True)
            total = 0.0
    return kernels(parameters)


def main(destination: str, *paths: str) -> None:
    torch.set_num_threads(1)
    torch.manual_seed(SEED)
    rng = np.random.default_rng(SEED)
    examples = [example(scene, rng) for scene in scenes(list(paths), SCENES, rng)]
    np.savez(destination, *(kernel.detach().numpy() for kernel in train(examples, rng)))


if __name__ == "__main__":
    main(*sys.argv[1:])
